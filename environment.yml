# Everything that builds and tests mpimr, from conda-forge and without root. See docs/install.md.
name: mpimr
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - make
  - pkg-config
  - openmpi >=5
  - hdf5=*=mpi_openmpi_*
  - blosc
  - gmp
  - isa-l
  - libarchive
  - libdeflate
  - liblzf
  - libunistring
  - lz4-c
  - xxhash
  - zstd
  # For `make test`.
  - cunit
  - cxx-compiler
  - h5py
  - pandas
  - pytables
  - python
