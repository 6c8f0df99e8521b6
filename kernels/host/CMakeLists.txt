suite_program(host-checks checks.cpp c_compiler.c)
