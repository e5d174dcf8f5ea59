# A row for each job and type: the peers' times over Tegula's at each order, and Tegula's own figures at one.
include "ratios";

def row: "| \(join(" | ")) |";
def cell: ratios | map(fixed(if . >= 10 then 0 else 2 end)) | join(", ");

(map(.order) | unique) as $orders
| ($orders | map(select(. <= 4000)) | max // $orders[0]) as $shown
| (["job", "type", ($orders[] | tostring), "s at \($shown)", "GFLOP/s", "memory"] | row),
  "|---|---|\("--:|" * ($orders | length + 3))",
  (by_job[] as {$title, $results} | types as $type | $results | map(select(.type == $type)) | select(length > 0)
   | INDEX(.order) as $at
   | [$title, $type, ($orders[] | $at[tostring] | if . then cell else "" end)]
     + ($at[$shown | tostring] | if . then ours | [(.seconds, .gflops | three_digits), (.memory // 0 | fixed(2))]
                                 else ["", "", ""] end)
   | row)
