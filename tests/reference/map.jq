# `xtop map`, of a list of profiles.
include "basics";

def levels: ["device", "sub", "cluster", "mu", "thread"];

def wall: [of("task")[] | .host, .active | values] | if length > 0 then extent else [0, 0] end;

# Moves each profile to where the wall of the one before it ends.
def end_to_end:
  reduce (to_entries[] | .key as $profile | .value | map(.profile = $profile)) as $rows
    ({now: 0, rows: []};
     (.now - ($rows | wall[0])) as $shift
     | .rows += ($rows | map(with_entries(if .key | endswith("_ns") then .value += $shift else . end) | with_spans))
     | .now += ($rows | wall | len))
  | .rows;

def duration:
  (map(len) | sort) as $all | ($all | mean) as $mean
  | {count: length, total_ns: ($all | add), avg_ns: $mean, min_ns: $all[0], max_ns: $all[-1],
     median_ns: ($all | median),
     std_dev_ns: ($all | map((. - $mean) * (. - $mean)) | mean | if . then sqrt else . end)};

def parallelism($wall):
  if length == 0 then {max_concurrent: null, ramp_up_ns: null} else
    (instants | group_by(.)) as $open | ($open | map(length) | max // 0) as $peak
    | [$open[] | select(length == $peak)[0]] as $at
    | ($at[0] // 0) as $first | (($at[-1] // ($wall - 1)) + 1) as $last
    | {max_concurrent: $peak, avg_concurrent: (map(len) | add | over($wall)),
       ramp_up_ns: $first, max_hold_ns: ($last - $first), ramp_down_ns: ($wall - $last)}
  end;

def by_units($depth): group_by([.profile, .[levels[:$depth + 1][]]]);
def busy: by_units(4) | map(map(.active) | covered | length) | add;
def declaration($rows):
  .[0] as $task | first($rows | of("device")[] | select(.id == $task.device and .profile == $task.profile)) // {};
def declared($rows; $depth):
  declaration($rows) | if .subs then reduce [.subs, .clusters_per_sub, .mus_per_cluster, .threads_per_mu][:$depth][] as $n (1; . * $n) else null end;

def skew($rows; $depth):
  (by_units(0) | map(declared($rows; $depth) // (by_units($depth) | length)) | sum) as $units
  | def score(load): if $units > 1 then by_units($depth) | map(load) | max as $max | add / $units | over($max) else null end;
  {level: levels[$depth], units: $units, balance_score: score(length), busy_balance_score: score(busy)};

def device_work($rows):
  .[0] as $task | $rows | map(select(.device == $task.device and .profile == $task.profile)) | work;

def region:
  (group_by([.profile, .region]) | map(group_by(.team_thread) | map(map(.active | len) | add))) as $shares
  | ($shares | map(max) | add) as $longest | ($shares | map(mean) | add) as $mean
  | {key: .[0].kernel, value: {instances: ($shares | length), longest_ns: $longest, imbalance: ($longest | over($mean))}};

def cache:
  def rate(hits; misses): (map(hits, misses) | add) as $all | map(hits) | add | over($all);
  {hit_rate: rate(.read_hits, .write_hits; .read_misses, .write_misses),
   read_hit_rate: rate(.read_hits; .read_misses), write_hit_rate: rate(.write_hits; .write_misses)};

def figures:
  end_to_end as $rows | ($rows | of("task")) as $tasks | ($tasks | map(select(.active))) as $ran
  | ($rows | wall | len) as $wall | ($ran | by_units(0)) as $devices
  | ($ran | by_units(4) | map(map(.active) | {busy: (covered | length), reach: (extent | len)})) as $threads
  | ($ran | map(select(.host))) as $both | ($both | map((.host | len) - (.active | len)) | sort) as $overheads
  | ($devices | map(device_work($rows) | breakdown)) as $breakdowns
  | ($devices | map(device_work($rows) | . as $work | .[] | select(.host) | exposed($work)) | add) as $exposed
  | [range(5) as $depth | $ran | skew($rows; $depth)] as $skews
  | ($rows | of("cache")) as $samples
  | ($rows | group_by(.profile) | map({times: [.[] | to_entries[] | select(.key | endswith("_ns")).value],
                                       dispatch: (map(.dispatch_ns | values) | min)})) as $profiles
  | {wall_ns: (if $tasks | any(.host or .active) then $wall else null end),
     profile_ns: ($profiles | map(.times | select(length > 0) | max - min) | add),
     before_first_dispatch_ns: ($profiles | map(select(.dispatch) | .dispatch - (.times | min)) | add),
     assumed_completions: ($tasks | map(select(.host and .complete_ns == null)) | length),
     duration: {host: ($tasks | map(.host | values) | duration), device: ($ran | map(.active) | duration)},
     parallelism: {host: ($tasks | map(.host | values) | parallelism($wall)),
                   device: ($ran | map(.active) | parallelism($wall))},
     skew: ((first($skews[] | select(.units > 1)) // {level: null}) + {levels: $skews}),
     overhead: ($overheads | {count: length, total_ns: add, avg_ns: mean, max_ns: max,
       p95_ns: p95, exposed_ns: $exposed,
       backlog_ns: ($both | map(.launch_ns - .dispatch_ns) | add | if . then . - $exposed else . end)}),
     cache: ([range(1; 4) as $level | {"l\($level)": ($samples | map(select(.level == $level)) | cache)}] | add),
     bandwidth: ($samples | map(select(.level == 3)) | {
       read_commands: (map(.read_hits + .read_misses) | add),
       write_commands: (map(.write_hits + .write_misses) | add),
       bytes_per_s: (map([.read_hits + .read_misses + .write_hits + .write_misses, ([.] | declaration($rows).cache_line_bytes)])
         | if all(.[1]) then map(.[0] * .[1] * 1e9) | add | over($wall) else null end)}),
     stragglers: {ratio: ($threads | map(.busy) | mean as $mean | max | over($mean))},
     idle: (($threads | map(.reach) | add) as $reach | ($breakdowns | map(.span_ns) | add) as $span
       | {idle_ns: ($threads | map(.reach - .busy) | add), active_ns: ($threads | map(.busy) | add)}
       | .idle_fraction = (.idle_ns | over($reach))
       | .device_idle_fraction = ($breakdowns | map(.idle_ns) | add | over($span))),
     utilization: {active_threads: ($threads | length), tasks: ($tasks | length),
       total_threads: ($devices | map(declared($rows; 4)) | if all then add else null end),
       unfinished: ($tasks | counted(is_unfinished))},
     breakdown: ($breakdowns | map(del(.communication_ns))),
     host_calls: ($rows | map(select(.role == "api")) | group_by(.name)
       | map({name: .[0].name, count: length, total_ns: (map(.end_ns - .begin_ns) | add)}) | sort_by(-.total_ns)),
     regions: ($ran | map(select(.team_thread)) | group_by(.kernel) | map(region) | from_entries)};

def regions_by_kernel: .regions |= (map({key: .kernel, value: .}) | from_entries);
