# Reads predicted times, and then measured ones. In each cell with at least two named algorithms, the
# twin's choice is the one that it predicts to be quickest, the default among them. Prints each
# cell's choice over the measured best, and last: the cells, and for the twin and then the default the
# per cent within 20% and the geometric mean.
NR == FNR { predicted[$1, $2, $3] = $4; next }
FNR > 1 {
  cell = $1 " " $3 " " $4
  is_default = $2 ~ /^default/
  time = predicted[is_default ? $1 : $1 "+" $2, $3, $4]
  if (is_default) usual[cell] = $7; else ++named[cell]
  if (!(cell in best) || $7 < best[cell]) best[cell] = $7
  if (!(cell in least) || time < least[cell] || (time == least[cell] && is_default)) {
    least[cell] = time; chosen[cell] = $7; name[cell] = $2
  }
}
END {
  for (cell in named) {
    if (named[cell] < 2) continue
    ++cells
    printf "%s %s %.2f\n", cell, name[cell], chosen[cell] / best[cell]
    near += chosen[cell] <= 1.2 * best[cell]; sum += log(chosen[cell] / best[cell])
    usual_near += usual[cell] <= 1.2 * best[cell]; usual_sum += log(usual[cell] / best[cell])
  }
  printf "%d %.0f %.3f %.0f %.3f\n", cells, 100 * near / cells, exp(sum / cells), 100 * usual_near / cells, exp(usual_sum / cells)
}
