# Shell completions, `make deb` and `make dist`.
.PHONY: deb dist

PRODUCTS += $(BUILD)/share/bash-completion/completions/xtop $(BUILD)/share/zsh/site-functions/_xtop

$(BUILD)/share/bash-completion/completions/xtop: cmd/packaging/xtop.bash
	install -D -m 644 $< $@

$(BUILD)/share/zsh/site-functions/_xtop: cmd/packaging/xtop.zsh
	install -D -m 644 $< $@

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/xtop-$(VERSION).tar.gz --transform 'flags=rh;s|^|xtop-$(VERSION)/|' \
		--sort=name --owner=0 --group=0 --numeric-owner \
		Makefile README.md LICENSE packages.txt .ci .clang-format .clang-tidy .shellcheckrc \
		cmd formats lib man pipelines tests

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR=$(abspath $(BUILD))/deb/root PREFIX=/usr
	cmd/packaging/make-deb $(BUILD) $(VERSION)
