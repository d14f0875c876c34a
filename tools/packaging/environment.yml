# All that a build needs, without root: see wireloom-install(7).
name: wireloom
channels: [conda-forge]
dependencies:
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - make
  - pkg-config
  - cli11
  - eigen
  - fmt
  - icu
  - isa-l
  - libhwy
  - libpng
  - libprotobuf
  - libzip
  - tk  # For its Tcl.
  - nlohmann_json
  - xxhash
  - zlib
  - doctest
  # Optional. On a cluster, load the site's own MPI instead of this one.
  - openmpi
  - libgrpc
  - libhiredis
  - hdf5
