# A bar for each row of the table: the fastest peer's time over Tegula's, on a logarithmic axis.
include "ratios";

def text($x; $y; $anchor): "<text x='\($x)' y='\($y)' text-anchor='\($anchor)'>\(.)</text>";
def x: 470 + 70 * (log2 | fmax(.; -2.6) | fmin(.; 3.2)) | round;

sort_by(.place)
| map({name: "\(title), \(.type), \(size)", ratio: (ratios | del(.["Drop-in"]) | [.[]] | min | values)})
| (18 * length + 50) as $bottom
| "<svg xmlns='http://www.w3.org/2000/svg' width='740' height='\($bottom + 10)' font-family='sans-serif' font-size='12'>",
  "<rect width='100%' height='100%' fill='white'/>",
  ("The fastest peer's time over Tegula's" | text(1 | x; 18; "middle")),
  (0.25, 0.5, 1, 2, 4, 8
   | "<path d='M\(x) 46V\($bottom)' stroke='\(if . == 1 then "black" else "#ddd" end)'/>", text(x; 40; "middle")),
  (to_entries[] | (18 * .key + 60) as $y | .value
   | (.name | text(245; $y + 4; "end")),
     (.ratio | "<path d='M\(1 | x) \($y)H\(x)' stroke-width='12' stroke='\(if . < 1 then "#d55e00" else "#0072b2" end)'/>",
      (x as $tip | (if . < 1 then [-4, "end"] else [4, "start"] end) as [$gap, $anchor]
       | fixed(2) | text($tip + $gap; $y + 4; $anchor)))),
  "</svg>"
