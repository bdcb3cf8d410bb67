# shellcheck shell=bash
# What ranks, diff and digest share. Source it after common.sh.

route choice --skip= --model=

# What a digest is made from, and the tables of one that is made already.
digest_columns=meta,task.kernel,task.kind,task.overhead,task.device,task.pid,task.tid
digest_columns+=,span.name,span.role,span.category,span.duration,span.device,span.pid,span.tid
digest_columns+=,span.step,span.model,digest,digest_cost
collective_columns=task.thread,task.args,digest_collective
