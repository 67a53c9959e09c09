# Compiled only, to keep it building: record.sh links it with libcudart on a machine with a GPU.
add_library(runtime_oracle OBJECT oracle.c)
