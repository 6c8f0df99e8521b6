# Written by kitprobe. `kitprobe setup` writes it anew, so an edit here is lost.
export CC=/opt/gone/bin/gcc
export CXX=/opt/gone/bin/g++
