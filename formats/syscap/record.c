#include "syscap/record.h"

bool xt_syscap_next(struct xt_input *input, struct xt_syscap_record *record)
{
	struct {
		uint16_t length;
		int16_t cpu;
		int32_t pid;
		int64_t time;
		uint8_t type, padding[7];
	} head;
	if (!xt_input_need(input, sizeof head))
		return false;
	memcpy(&head, input->data, sizeof head);
	if (head.length < sizeof head || head.length % 8 || !xt_input_need(input, head.length))
		return false;
	*record = (struct xt_syscap_record){
		head.type,
		head.cpu,
		head.pid,
		head.time,
		{(const uint8_t *)input->data + sizeof head, head.length - sizeof head}};
	xt_input_skip(input, head.length);
	return true;
}

const char *xt_syscap_take_text(struct xt_cursor *cursor)
{
	return xt_take_text(cursor, strnlen((const char *)cursor->at, cursor->left) + 1);
}
