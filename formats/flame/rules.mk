FLAME_TEXTS := $(BUILD)/gen/flame/flame.css.inc $(BUILD)/gen/flame/flame.js.inc
GENERATED += $(FLAME_TEXTS)

$(BUILD)/obj/formats/flame/draw.o: $(FLAME_TEXTS)

# Apart from `make test`, because Chromium is large.
.PHONY: test-flame
test-flame: all
	.ci/install-packages tests/flame/packages.txt
	XTOP_BUILD=$(abspath $(BUILD)) tests/run tests/flame/browser.bats
