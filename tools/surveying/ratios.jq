# What the table and the plot share.

def titles: {
  qr: "QR", tsqr: "TSQR", pivoted: "pivoted QR", cholesky: "Cholesky", lu: "LU", solve: "least squares",
  mixed: "mixed solve", "eigh-values": "eigh, values", eigh: "eigh, vectors", "eigh-generalized": "generalized eigh",
  "svd-values": "SVD, values", svd: "SVD, vectors", gemv: "gemv", "gemv-adjoint": "gemv, adjoint",
  "batch-eigh": "batch of eigh", "batch-svd": "batch of SVDs"
};

def ours: first(.results[] | select(.library == "Tegula"));

# Of each peer's fastest routine. The peers keep their order, whichever routine that is.
def ratios:
  [.results[] | select(.library | startswith("Tegula") or . == "Drop-in" | not)]
  | map(.library) as $libraries
  | sort_by(.library as $own | $libraries | index([$own]))
  | map(.ratio | values);

# The results of each job on so many ranks, in the order of the titles.
def by_job:
  group_by(.ranks, (.job as $job | titles | keys_unsorted | index([$job])))
  | map({title: (titles[.[0].job] + if .[0].ranks > 1 then ", \(.[0].ranks) ranks" else "" end), results: .});

def types: "f64", "f32", "c128", "c64";

def fixed($digits):
  (. * pow(10; $digits) | round | tostring) as $all
  | (if ($all | length) <= $digits then "0" * ($digits + 1 - ($all | length)) else "" end) + $all
  | .[:length - $digits] + (if $digits > 0 then "." else "" end) + .[length - $digits:];

def three_digits: fixed(if . >= 100 then 0 elif . >= 10 then 1 elif . >= 1 then 2 else 3 end);
