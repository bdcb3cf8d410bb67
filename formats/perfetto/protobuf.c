#include "base/null.h"
#include "perfetto/perfetto.h"
#include "perfetto/trace.pb-c.h"

enum {
	SEQUENCE = 1, /* Perfetto drops an event that belongs to none. */
	STATE_CLEARED = 1,
	NEEDS_STATE = 2,
	BUFFER_BYTES = 256 << 10,
	MOST_PLAIN_BYTES = 128, /* that a packet or an annotation takes, apart from its text */
};

/* Perfetto numbers each of these apart. */
enum name_use { CATEGORY = 1, EVENT_NAME = 2, ANNOTATION_NAME = 4 };

struct writer {
	struct xt_canvas canvas;
	FILE *file;
	uint8_t *buffer;
	size_t used, room;
	Pf__Annotation *annotations, **annotation_list;
	size_t annotation_room;
	uint8_t announced[XT_MOST_NAMES]; /* the uses of each name so far */
};

static void flush(struct writer *writer)
{
	fwrite(writer->buffer, 1, writer->used, writer->file);
	writer->used = 0;
}

/* A bound on the size spares protobuf-c a second walk through the message. */
static uint8_t *make_room(struct writer *writer, size_t more_bytes)
{
	size_t most = MOST_PLAIN_BYTES + more_bytes;
	if (writer->used + most > writer->room)
		flush(writer);
	if (most > writer->room) {
		writer->room = most;
		writer->buffer = g_realloc(writer->buffer, most);
	}
	return writer->buffer + writer->used;
}

static void put_packet(struct writer *writer, Pf__Packet *packet, size_t more_bytes)
{
	Pf__Trace trace = PF__TRACE__INIT;
	packet->sequence_id = SEQUENCE;
	trace.n_packet = 1;
	trace.packet = &packet;
	uint8_t *room = make_room(writer, more_bytes);
	writer->used += pf__trace__pack(&trace, room);
}

static void put_brief(struct writer *writer, Pf__BriefEvent *event, int64_t ns)
{
	Pf__BriefPacket packet = PF__BRIEF_PACKET__INIT;
	packet.timestamp = (uint64_t)ns;
	packet.sequence_id = SEQUENCE;
	packet.event = event;
	Pf__BriefTrace trace = PF__BRIEF_TRACE__INIT;
	trace.packet = &packet;
	uint8_t *room = make_room(writer, 0);
	writer->used += pf__brief_trace__pack(&trace, room);
}

static void announce(struct writer *writer, struct xt_name name, enum name_use use)
{
	Pf__Name entry = PF__NAME__INIT;
	entry.iid = name.id;
	entry.text = (char *)name.text;
	Pf__Interned interned = PF__INTERNED__INIT;
	interned.category = use == CATEGORY ? &entry : NULL;
	interned.event_name = use == EVENT_NAME ? &entry : NULL;
	interned.annotation_name = use == ANNOTATION_NAME ? &entry : NULL;
	Pf__Packet packet = PF__PACKET__INIT;
	packet.interned = &interned;
	put_packet(writer, &packet, strlen(name.text));
	writer->announced[name.id] |= (uint8_t)use;
}

/* Sets the name's number, or else its text. Returns the bytes that the text takes. */
static size_t set_name(struct writer *writer, struct xt_name name, enum name_use use,
		       protobuf_c_boolean *has_id, uint64_t *id, char **text)
{
	if (!name.id) {
		*text = (char *)name.text;
		return name.text ? strlen(name.text) : 0;
	}
	if (!(writer->announced[name.id] & use))
		announce(writer, name, use);
	*has_id = true;
	*id = name.id;
	return 0;
}

static size_t annotate(struct writer *writer, Pf__Annotation *out, const struct xt_argument *from)
{
	*out = (Pf__Annotation)PF__ANNOTATION__INIT;
	size_t bytes = MOST_PLAIN_BYTES + set_name(writer, from->name, ANNOTATION_NAME,
						   &out->has_name_iid, &out->name_iid, &out->name);
	if (from->value.type == XT_INT) {
		out->value_case = PF__ANNOTATION__VALUE_INT_VALUE;
		out->int_value = from->value.integer;
	} else if (from->value.type == XT_BOOL) {
		out->value_case = PF__ANNOTATION__VALUE_BOOL_VALUE;
		out->bool_value = from->value.integer != 0;
	} else if (from->value.type == XT_REAL) {
		out->value_case = PF__ANNOTATION__VALUE_REAL_VALUE;
		out->real_value = from->value.real;
	} else {
		out->value_case = PF__ANNOTATION__VALUE_TEXT_VALUE;
		out->text_value = (char *)from->value.text;
		bytes += from->value.length;
	}
	return bytes;
}

static size_t set_annotations(struct writer *writer, Pf__Event *event, const struct xt_slice *slice)
{
	size_t count = slice->argument_count, bytes = 0;
	if (count > writer->annotation_room) {
		writer->annotation_room = count;
		writer->annotations = g_renew(Pf__Annotation, writer->annotations, count);
		writer->annotation_list = g_renew(Pf__Annotation *, writer->annotation_list, count);
	}
	for (size_t at = 0; at < count; at++) {
		writer->annotation_list[at] = &writer->annotations[at];
		bytes += annotate(writer, &writer->annotations[at], &slice->arguments[at]);
	}
	event->n_annotation = count;
	event->annotation = writer->annotation_list;
	return bytes;
}

static void begin_slice(struct xt_canvas *canvas, const struct xt_slice *slice)
{
	struct writer *writer = (struct writer *)canvas;
	Pf__Event event = PF__EVENT__INIT;
	event.type = slice->length_ns == 0 ? PF__EVENT__TYPE__INSTANT : PF__EVENT__TYPE__BEGIN;
	event.track_uuid = slice->lane->id;
	if (slice->arrow_out) {
		event.arrow_case = PF__EVENT__ARROW_FLOW_ID;
		event.flow_id = slice->arrow_out;
	} else if (slice->arrow_in) {
		event.arrow_case = PF__EVENT__ARROW_TERMINATING_FLOW_ID;
		event.terminating_flow_id = slice->arrow_in;
	}
	size_t bytes = set_annotations(writer, &event, slice);
	bytes += set_name(writer, slice->name, EVENT_NAME, &event.has_name_iid, &event.name_iid,
			  &event.name);
	bytes += set_name(writer, slice->category, CATEGORY, &event.has_category_iid,
			  &event.category_iid, &event.category);
	Pf__Packet packet = PF__PACKET__INIT;
	packet.has_timestamp = packet.has_sequence_flags = true;
	packet.timestamp = (uint64_t)slice->begin_ns;
	packet.sequence_flags = NEEDS_STATE;
	packet.event = &event;
	put_packet(writer, &packet, bytes);
}

static void end_slice(struct xt_canvas *canvas, uint32_t lane, int64_t ns)
{
	Pf__BriefEvent event = PF__BRIEF_EVENT__INIT;
	event.type = PF__EVENT__TYPE__END;
	event.track_uuid = lane;
	put_brief((struct writer *)canvas, &event, ns);
}

static void count(struct xt_canvas *canvas, const struct xt_canvas_track *counter, int64_t ns,
		  double value)
{
	Pf__BriefEvent event = PF__BRIEF_EVENT__INIT;
	event.type = PF__EVENT__TYPE__COUNTER;
	event.track_uuid = counter->id;
	if (value >= 0 && value < 0x1p53 &&
	    value == (double)(int64_t)value) { /* which is shorter */
		event.value_case = PF__BRIEF_EVENT__VALUE_INT_VALUE;
		event.int_value = (int64_t)value;
	} else {
		event.value_case = PF__BRIEF_EVENT__VALUE_REAL_VALUE;
		event.real_value = value;
	}
	put_brief((struct writer *)canvas, &event, ns);
}

static void declare(struct xt_canvas *canvas, const struct xt_canvas_track *from)
{
	Pf__Counter counter = PF__COUNTER__INIT;
	Pf__Track track = PF__TRACK__INIT;
	track.uuid = from->id;
	track.name = (char *)from->name;
	track.has_parent_uuid = from->parent != 0;
	track.parent_uuid = from->parent;
	track.counter = from->form == XT_TRACK_COUNTER ? &counter : NULL;
	track.has_child_ordering = from->form == XT_TRACK_GROUP;
	track.child_ordering = PF__TRACK__ORDERING__BY_RANK;
	track.has_sibling_rank = true;
	track.sibling_rank = from->rank;
	Pf__Packet packet = PF__PACKET__INIT;
	packet.track = &track;
	put_packet((struct writer *)canvas, &packet, strlen(from->name));
}

static void close_writer(struct xt_canvas *canvas, bool whole)
{
	struct writer *writer = (struct writer *)canvas;
	if (whole)
		flush(writer);
	g_free(writer->buffer);
	g_free(writer->annotations);
	g_free(writer->annotation_list);
	g_free(writer);
}

struct xt_canvas *xt_perfetto_protobuf_open(FILE *file)
{
	struct writer *writer = g_new0(struct writer, 1);
	writer->canvas = (struct xt_canvas){declare, begin_slice, end_slice, count, close_writer};
	writer->file = file;
	writer->room = BUFFER_BYTES;
	writer->buffer = g_malloc(writer->room);
	Pf__Packet first = PF__PACKET__INIT; /* Without it, numbered names are lost. */
	first.has_sequence_flags = true;
	first.sequence_flags = STATE_CLEARED;
	put_packet(writer, &first, 0);
	return &writer->canvas;
}
