# A scenario that forces each algorithm of a table, at its sizes, on `ranks` ranks.
NR > 1 && $3 == ranks {
  name = $2 ~ /^default/ ? "default" : $2
  sizes[$1 " " name] = sizes[$1 " " name] $4 ","
}
END {
  print "ranks = " ranks
  for (call in sizes) {
    split(call, part, " ")
    printf "[[kernel]]\nname = 'collective'\nmethod = 'plans'\nrepetitions = 1\n"
    printf "patterns = '%s'\nalgorithm = '%s'\nsizes = [%s]\n", part[1], part[2], sizes[call]
  }
}
