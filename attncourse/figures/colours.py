"""One colour for each role, through the whole book. They stay distinct under common colour blindness."""

QUERY, KEY, VALUE, WEIGHT = "#d55e00", "#0072b2", "#009e73", "#7b4fb5"
INK, MUTED = "#222222", "#6b6b6b"
SERIES = ("#444444", "#b07d00", "#b5367a", "#3a9bd0", "#7b4fb5", "#5f7f1c")  # fixed, Bahdanau, Luong, then others
