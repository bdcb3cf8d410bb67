# What the references share. They follow xtop-metrics(7) and the commands' pages word for word, and
# know nothing of the C. A span is the list of its nanoseconds, so they suit only short profiles.
def sum: add // 0;
def over($whole): if . == null or $whole == null or $whole == 0 then null else . / $whole end;
def mean: length as $count | add | over($count);
def median: sort | [.[(length - 1) / 2, length / 2 | floor] | values] | mean;
def p95: sort | .[(length * 95 / 100 | ceil) - 1];
def of($type): map(select(.type == $type));
def counted(condition): map(select(condition)) | length;

def span($from; $to): if $from != null and $to != null and $from <= $to then [$from, $to] else null end;
def len: if . then .[1] - .[0] else null end;
def holds($instant): . != null and $instant != null and .[0] <= $instant and $instant < .[1];
def instants: [.[] | range(.[0]; .[1])];
def covered: instants | unique;
def extent: [(map(.[0]) | min), (map(.[1]) | max)];

# A task gets `active` and `host`, and a range gets `during`.
def with_spans:
  .active = span(.launch_ns; .terminate_ns)
  | .during = span(.begin_ns; .end_ns)
  | .host = if .launch_ns != null and .launch_ns < .dispatch_ns then null
      elif .complete_ns != null then span(.dispatch_ns; .complete_ns)
      elif .launch_ns != null and .active == null then null
      else span(.dispatch_ns; .terminate_ns) end;
def is_unfinished: .terminate_ns == null and .complete_ns == null;

# The rows that keep a device busy: tasks that ran, and communication that is no task.
def work:
  map(select(.active)) + map(select(.role == "communication" and .device and .during)
    | .kind = .role | .active = .during | .launch_ns = .begin_ns);

# Of one device's work.
def breakdown($window):
  def kind($kind): map(select(.kind == $kind).active) | covered | map(select(. as $t | $window | holds($t)));
  kind("compute") as $compute | kind("communication") as $communication | kind("memory") as $memory
  | {span_ns: ($window | len), compute_ns: ($compute | length), communication_ns: ($communication | length),
     exposed_communication_ns: ($communication - $compute | length),
     exposed_memory_ns: ($memory - $compute - $communication | length),
     idle_ns: (($window | len) - ($compute + $communication + $memory | unique | length)),
     overlap_fraction: ($communication - ($communication - $compute) | length | over($communication | length))};
def breakdown: breakdown(map(.active) | extent);

# Of a task, given its device's work.
def exposed($work):
  .launch_ns as $launch | [$launch - ([.dispatch_ns, ($work[].active | select(.[0] < $launch)[1])] | max), 0] | max;

# Where the manual leaves a choice, as among equals, any of these is right.
def any_of(choices): {any_of: [choices]};
def greatest(size): (map(size) | max) as $most | .[] | select(size == $most);

# A line for each place where $got differs. It may have more keys, but no more elements.
def differences($got; $path):
  if type == "object" and has("any_of") then
    select(all(.any_of[]; [differences($got; $path)] != [])) | "\($path): expected any of \(.any_of), got \($got)"
  elif type == "object" and ($got | type) == "object" then
    keys_unsorted[] as $key | .[$key] | differences($got[$key]; "\($path).\($key)")
  elif type == "array" and ($got | type) == "array" and length == ($got | length) then
    keys[] as $at | .[$at] | differences($got[$at]; "\($path)[\($at)]")
  elif type == "array" and ($got | type) == "array" then "\($path): expected \(length) elements, got \($got | length)"
  elif . == $got or (type == "number" and ($got | type) == "number" and (. - $got | fabs) <= 1e-6 * fabs) then empty
  else "\($path): expected \(.), got \($got)" end;
