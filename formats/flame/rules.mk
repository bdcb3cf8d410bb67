FLAME_TEXTS := $(BUILD)/gen/flame/flame.css.inc $(BUILD)/gen/flame/flame.js.inc
GENERATED += $(FLAME_TEXTS)

# The bytes of a file and a zero, to initialize an array.
$(BUILD)/gen/flame/%.inc: formats/flame/%
	@mkdir -p $(@D)
	{ od -An -v -td1 $< | sed 's/[0-9]\+/&,/g' && echo 0; } >$@

$(BUILD)/obj/formats/flame/draw.o: $(FLAME_TEXTS)

# Apart from `make test`, because Chromium is large.
.PHONY: test-flame
test-flame: all
	.ci/install-packages tests/flame/packages.txt
	XTOP_BUILD=$(abspath $(BUILD)) tests/run tests/flame/browser.bats
