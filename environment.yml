# Builds vectune with no root and no system CUDA. See docs/install.md.
name: vectune
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=13
  - cmake>=3.22
  - ninja
  - cli11
  - fmt=9
  - nlohmann_json
  - sqlitecpp
  - tomlplusplus
  - xxhash
  - zlib
  # Drivers for CUDA 12 and for CUDA 13 both run its code.
  - cuda-version>=12.4,<13
  - cuda-nvrtc-dev
  - cuda-cudart-dev
