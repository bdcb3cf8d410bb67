# `xtop diff`, of a list of profiles.
include "basics";
include "steps";

def deviation: mean as $mean | map((. - $mean) * (. - $mean)) | mean | sqrt;

# A part is a step, or else the whole profile. It has an amount for each figure.
def amounts($elapsed; $breakdowns; $exposed):
  (map(select(.active and .type == "task")) | group_by(.kernel)
   | map({kernel: .[0].kernel, figure: "kernel", ns: (map(.active | len) | add), count: length}))
  + [$elapsed + {figure: "elapsed"}, {kernel: "(device idle)", figure: "idle", ns: ($breakdowns | map(.idle_ns) | add)},
     {kernel: "(exposed communication)", figure: "exposed_communication", ns: $exposed}];

def step_parts:
  with_steps as $rows
  | [step_rows(0) | map(select(.span_ns)) | group_by(.place)[] | . as $windows
     | ($rows | map(select(.in.place == $windows[0].place))) as $tasks
     | max_by([.span_ns, .exposed_communication_ns]) as $longest
     | $tasks | amounts({kernel: "(step time)", ns: $longest.span_ns}; $windows; $longest.exposed_communication_ns)];

def whole_part:
  (work | group_by(.device) | map(breakdown)) as $devices
  | [amounts({kernel: "(wall time)", ns: ([of("task")[] | .host, .active | values] | extent | len)};
             $devices; $devices | map(.exposed_communication_ns) | max)];

# Of a list of runs, each a list of parts.
def side($figure):
  def each(amount): map(map(select({kernel, figure} == $figure) | amount) | sum);
  map(each(.ns) | mean) as $runs
  | {ns: ($runs | mean), count: (map(each(.count) | mean) | mean), range: ($runs | max - min),
     deviation: (map(each(.ns) | deviation) | max)};

# Of the rows of a comparison. A gate has `ns`, `fraction` or both, and perhaps `communication`.
def judged($gate; $collectives):
  (map(select(.figure == "kernel").base_mean) | sum) as $device_ns
  | (map(select(.figure == "exposed_communication").change_ns) + [0] | max) as $exposed_ns
  | map(del(.base_mean)
    | (if $gate.communication then .change_ns
       elif .figure == "elapsed" then .change_ns - $exposed_ns
       elif .figure == "exposed_communication" or (.kernel | IN($collectives[])) then 0
       else .change_ns end) as $growth
    | .regression = ($growth > ([0, $gate.ns, ($gate.fraction // 0) * .base_ns, .spread_ns] | max)
                     and ($gate.ns != null or $growth >= $device_ns / 100)));

# The first $base profiles are the base.
def change_rows($base; $gate):
  [.[] | map(select(.type == "task" and .active)) | group_by(.kernel)[]
   | max_by([(.active | len), ({communication: 1, memory: 2}[.kind // ""] // 0)])
   | select(.kind == "communication").kernel] as $collectives
  | map(step_parts) as $steps | ($steps | all(. != [])) as $per_step | (length > 2) as $repeated
  | if $per_step then $steps else map(whole_part) end | . as $runs
  | [.[][][] | select(.ns > 0 or .figure != "exposed_communication") | {kernel, figure}] | unique
  | map(. as $figure | ($runs[:$base] | side($figure)) as $old | ($runs[$base:] | side($figure)) as $new
    | . + {$per_step, base_mean: $old.ns, base_ns: ($old.ns | round), new_ns: ($new.ns | round),
           spread_ns: (if $repeated then [$old.range, $new.range] | max
                       elif $per_step then [$old.deviation, $new.deviation] | 2 * max | round else null end)}
    | .change_ns = .new_ns - .base_ns | .change_fraction = (.base_ns as $before | .change_ns | over($before))
    | if .figure == "kernel" then .base_count = $old.count | .new_count = $new.count else . end
    | .status = if .base_count == 0 then "came" elif .new_count == 0 then "went"
        elif .change_ns > 0 then "grew" elif .change_ns < 0 then "shrank" else "same" end)
  | judged($gate; $collectives)
  | map(.spread_ns |= if . then any_of(. + (-1e-9, 1e-9) | round) else . end);
