# From the CSV of the fitted series and that of a verdict, one line a cell: machine, target, pattern,
# ranks, bytes, measured, twin, ruler, expected error, basis and the p99's ratio; "-" where there is none.
$1 == "kernel" { split("", column); for (i = 1; i <= NF; ++i) column[$i] = i; next }
$1 != "collective" || $column["metric"] != metric || $column["bytes"] == 0 { next }
{ pattern = $column["variant"]; ranks = $column["ranks"] + 0; cell = pattern SUBSEP $column["bytes"] }

FILENAME == ARGV[1] {
  fitted[cell, ranks] = $column["mean"]
  if (ranks > largest[cell]) { second[cell] = largest[cell]; largest[cell] = ranks }
  else if (ranks < largest[cell] && ranks > second[cell]) second[cell] = ranks
  next
}

{
  print machine, target, pattern, ranks, $column["bytes"], $column["measured_p50"], or_none($column["simulated_p50"]),
    ruler(), or_none($column["expected_error"]), or_none($column["basis"]), or_none($column["p99_ratio"])
}

function or_none(text) { return text == "" ? "-" : text }

# A straight line through the two largest fitted jobs: in log N for the trees, and in N for the others.
function ruler(  near, far) {
  if (!second[cell]) return "-"
  near = fitted[cell, second[cell]]
  far = fitted[cell, largest[cell]]
  return far + (far - near) * (axis(ranks) - axis(largest[cell])) / (axis(largest[cell]) - axis(second[cell]))
}
function axis(count) { return pattern ~ /^(broadcast|allreduce)$/ ? log(count) : count }
