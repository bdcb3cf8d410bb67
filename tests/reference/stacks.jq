# `xtop stacks`.
include "basics";

# Each sample gets its `frames`, innermost first.
def samples:
  (of("frame") | sort_by(.id)) as $frames | (of("stack") | sort_by(.id)) as $stacks
  | of("sample") | map(.count //= 1 | .frames = [.stack | recurse($stacks[.].caller; . != null) | $frames[$stacks[.].frame]]);

def not_inlined: map(select(.inlined == 0));
def without_inlined: map(.frames |= not_inlined);
def own_function: .frames | not_inlined[0].symbol;
def hottest(cost): if . == [] then null else any_of(group_by(own_function) | greatest(map(cost) | add)[0] | own_function) end;
def is_on($thread): .pid == ($thread.pid // .pid) and .tid == ($thread.tid // .tid);

def cost($name; $samples; $all):
  ($samples | map(.weight) | sum) as $ns
  | {"\($name)_samples": ($samples | map(.count) | sum), "\($name)_ns": $ns, "\($name)_weight": $ns,
     "\($name)_fraction": ($ns | over($all | map(.weight) | add))};

# A row for each value of `places`, the keys under which a sample counts; `own` are those of its self cost.
def costs(places; own):
  . as $all | map(.places = [places] | .own = [own]) | . as $samples | map(.places[]) | unique
  | map(. as $key | $key + cost("total"; $samples | map(select(any(.places[]; . == $key))); $all)
                         + cost("self"; $samples | map(select(any(.own[]; . == $key))); $all));

def by(key): costs(. + .frames[] | key; . + (.frames | not_inlined[0]) | key);
def by_line: costs(.frames[] | {symbol, line}; .frames[0] | {symbol, line});

def nodes: [.frames[] | [.symbol, .inlined == 1]];
def paths_in: {path: .[:range(length) + 1]};
def top_down: costs(nodes | reverse | paths_in; {path: (nodes | reverse)});
def bottom_up: costs(nodes | paths_in; {path: nodes[:1]});
def with_paths: . as $rows | map(.path = ([recurse($rows[.parent // empty]) | [.symbol, .inlined]] | reverse)) | sort_by(.path);

def calls: [.frames[].symbol] | range(length - 1) as $at | {$at, callee: .[$at], caller: .[$at + 1]};
def is_own($sample): .at == ($sample.frames | map(.inlined) | index(0));
def callers($symbol):
  costs(calls | select(.callee == $symbol) | {symbol: .caller};
        . as $sample | calls | select(.callee == $symbol and is_own($sample)) | {symbol: .caller});
def callees($symbol):
  costs(calls | select(.caller == $symbol) | {symbol: .callee};
        . as $sample | calls | select(.caller == $symbol and is_own($sample)) | {symbol: .callee});

def samples_within($instants): samples | map(select([.ts_ns] - $instants == []));
def samples_during(choice): samples_within(of("task") | map(select(choice) | .active // .host | values) | covered);
def samples_while_idle: samples_within([work | group_by(.device)[] | map(.active) | ([extent] | instants) - covered | .[]]);
