# A row for each result: Tegula's own figures, and then a column for each peer. Under the table stands what ran, since
# the environment can hold a BLAS to slower kernels.
include "ratios";

def row: "| \(join(" | ")) |";

sort_by(.place)
| (map({ranks, peer: (ratios | keys[])}) | sort_by(.ranks, .peer == "Drop-in", .peer) | map(.peer)
   | reduce .[] as $peer ({}; .[$peer] = true) | keys_unsorted) as $peers
| (["job", "type", "size", "seconds", "GFLOP/s", "share of GEMM", "memory"] + $peers | row),
  "|---|---|\("--:|" * ($peers | length + 5))",
  (.[] | ratios as $ratios
   | [title, .type, size,
      (ours | (.seconds, .gflops | three_digits), "\(100 * .gemm_share | round)%", (.memory // 0 | fixed(2))),
      ($ratios[$peers[]] | if . then fixed(2) else "" end)]
   | row),
  "",
  (map(.platform | del(.ranks, .["threads per rank"]) | to_entries[] | "- \(.key): \(.value)") | unique[])
