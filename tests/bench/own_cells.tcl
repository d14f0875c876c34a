# judge.tcl's step "cells", with place-chip in place of OpenROAD's global placer.
# JUDGE is the path of judge.tcl, and PLACE_CHIP a command with the design's libraries and settings.

proc global_placement {args} {
  set before $::env(OUT)/unplaced.def
  set after $::env(OUT)/cells.def
  write_def $before
  exec {*}$::env(PLACE_CHIP) $before -o $after 2>@ stdout
  read_def -incremental $after
}
source $::env(JUDGE)
