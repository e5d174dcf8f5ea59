# What the table and the plot share.

def title:
  {qr: "QR", tsqr: "TSQR", pivoted: "pivoted QR", cholesky: "Cholesky", ldl: "LDL", lu: "LU",
   solve: (if .m == .n then "solve" else "least squares" end), "eigh-values": "eigh, values", eigh: "eigh, vectors",
   "eigh-generalized": "generalized eigh", "svd-values": "SVD, values", svd: "SVD, vectors", gemv: "gemv",
   pairs: "10 eigenpairs", "flat-pairs": "10 eigenpairs, flat", triplets: "10 triplets",
   "flat-triplets": "10 triplets, flat",
   "batch-eigh": "batch of eigh", "batch-svd": "batch of SVDs"}[.job]
  + if .ranks > 1 then ", \(.ranks) ranks" else "" end;

def size: if .m == .n then "\(.m)" else "\(.m) x \(.n)" end;

def ours: first(.results[] | select(.library == "Tegula"));

# The benchmark names a library by its file. Two builds of OpenBLAS differ only in their versions.
def peer_name($platform):
  ($platform[if . == "OpenBLAS" then "BLAS" else . end] // "") as $version
  | first(($version | match("OpenBLAS [0-9.]+").string),
          ($version | capture("Math Kernel Library Version (?<number>[0-9.]+)") | "MKL \(.number)"), .);

# Each peer, with the time of its fastest routine over Tegula's.
def ratios:
  .platform as $platform
  | reduce (.results[] | select(.ratio and (.library | startswith("Tegula") | not))) as {$library, $ratio} ({};
      .[$library | peer_name($platform)] |= fmin(. // infinite; $ratio));

def fixed($digits):
  (. * pow(10; $digits) | round | tostring) as $all
  | (if ($all | length) <= $digits then "0" * ($digits + 1 - ($all | length)) else "" end) + $all
  | .[:length - $digits] + (if $digits > 0 then "." else "" end) + .[length - $digits:];

def three_digits: fixed(2 - (log10 | floor) | fmax(.; 0));
