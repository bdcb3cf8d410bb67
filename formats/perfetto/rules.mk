PERFETTO_CODE := $(BUILD)/gen/perfetto/trace.pb-c
GENERATED += $(PERFETTO_CODE).h
OBJECTS += $(BUILD)/obj/gen/trace.pb-c.o

$(PERFETTO_CODE).c $(PERFETTO_CODE).h &: formats/perfetto/trace.proto
	@mkdir -p $(@D)
	protoc-c --proto_path=$(<D) --c_out=$(@D) $<

$(BUILD)/obj/gen/trace.pb-c.o: $(PERFETTO_CODE).c
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(CFLAGS) $(SANITIZE) -c $< -o $@

# Generated headers count as the system's, which the compiler leaves out of its dependencies.
$(BUILD)/obj/formats/perfetto/protobuf.o $(BUILD)/obj/tests/unit/perfetto.o: $(PERFETTO_CODE).h

# Every sample trace through the real trace processor: too slow for `make test`.
.PHONY: test-timelines
test-timelines: test-programs
	XTOP_BUILD=$(abspath $(BUILD)) XTOP_SHARED=$(abspath $(or $(XTOP_SHARED),../shared)) \
		tests/run tests/slow/timelines.bats
