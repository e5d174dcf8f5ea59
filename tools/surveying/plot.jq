# A panel for each job: the fastest peer's time over Tegula's against the order, on logarithmic axes.
include "ratios";

def columns: 5;
def colour: {f64: "#0072b2", f32: "#d55e00", c128: "#009e73", c64: "#cc79a7"}[.];
def text($x; $y; $more): "<text x='\($x)' y='\($y)' \($more)>\(.)</text>";
def y: 92 - 20 * (log2 | fmax(.; -2.2) | fmin(.; 3.4)) | round;

map(select(.ranks == 1 and (.job | startswith("batch") | not) and (ratios | length > 0)))
| (map(.order) | unique) as $orders
| def x: 36 + 130 * ((. / $orders[0] | log) / ($orders[-1] / $orders[0] | log | fmax(.; 1))) | round;
  by_job as $jobs
| (150 * ($jobs | length / columns | ceil) + 40) as $height
| "<svg xmlns='http://www.w3.org/2000/svg' width='\(180 * columns + 10)' height='\($height)' font-family='sans-serif' font-size='11'>",
  "<rect width='100%' height='100%' fill='white'/>",
  ("The fastest peer's time over Tegula's, by order" | text(10; 18; "font-size='13'")),
  (map(.type) as $used | [types | select(IN($used[]))] | to_entries[] | .key as $k | .value
   | text(330 + 40 * $k; 18; "font-size='13' fill='\(colour)'")),
  ($jobs | to_entries[] | .key as $k | .value
   | "<g transform='translate(\($k % columns * 180) \(($k / columns | floor) * 150 + 30))'>",
     (.title | text(36; 18; "font-weight='bold'")),
     (0.5, 1, 2, 4, 8
      | "<path d='M36 \(y)h130' stroke='\(if . == 1 then "black" else "#ddd" end)'/>", text(30; y + 4; "text-anchor='end'")),
     ($orders | to_entries[] | select(.key < 3 or .value == $orders[-1]) | .value | text(x; 146; "text-anchor='middle'")),
     (.results | group_by(.type)[] | sort_by(.order)
      | "<polyline fill='none' stroke-width='2' stroke='\(.[0].type | colour)' points='\(map("\(.order | x),\(ratios | min | y)") | join(" "))'/>"),
     "</g>"),
  "</svg>"
