# shellcheck shell=bash disable=SC2154,SC2034
# Builds with CMake and Maven, and calls Maven only when its inputs have changed.

# cmake_build FOLDER [CMAKE OPTIONS]
cmake_build() {
  cmake_configure "$@"
  quietly cmake --build "$1" --parallel "$(nproc)"
}

cmake_configure() {
  local folder=$1
  shift
  use_jdk
  use_program cmake cmake
  local options=("$@")
  [[ -f $folder/.options && $(<"$folder/.options") == "${options[*]}" ]] && return
  rm -rf "$folder"
  local speedups=()
  ! has ninja || [[ ${1:-} == -G ]] || speedups+=(-G Ninja)
  ! has ccache || speedups+=(-DCMAKE_C_COMPILER_LAUNCHER=ccache)
  has ninja || use_program make make
  quietly cmake -S . -B "$folder" "${speedups[@]}" "${options[@]}"
  echo "${options[*]}" >"$folder/.options"
}

use_c_compiler() {
  if [[ ! ${CC:-} ]] && ! has cc; then
    use_clang
    export CC=$tools/clang/bin/clang
  fi
}

# The C tests that need NVIDIA's files are built only if those are here already.
configure_native() {
  local cuda_include nvrtc
  use_c_compiler
  find_pinned_cuda
  cmake_configure build/native -DCU4J_CUDA_INCLUDE="$cuda_include"
}

build_native() {
  configure_native
  quietly cmake --build build/native --parallel "$(nproc)"
}

# A digest of the names and contents of the files under the given paths.
digest() {
  { find "$@" -type f -print0 2>/dev/null || true; } | sort -z | xargs -0 -r sha1sum | sha1sum
}

module_digest() {
  local inputs=(pom.xml "$1"/{pom.xml,src,generated})
  case $1 in
    libraries) inputs+=(java/{src,generated}) ;;
    samples) inputs+=({java,libraries}/{src,generated} kernels) ;;
    bench) inputs+=({java,libraries}/{src,generated} kernels samples/src) ;;
    tests) inputs+=({java,libraries}/{src,generated} samples/src samples/opengl) ;;
  esac
  digest "${inputs[@]}"
  [[ ! -d $1/src/main/java22 && ! -d $1/src/test/java22 ]] || jdk_for_java22
}

# build_modules MODULES: has Maven package those that are out of date.
build_modules() { alone build/.modules-lock package_stale_modules "$@"; }

package_stale_modules() {
  local module stale=()
  local -A digests
  use_jdk_for_java22
  for module; do
    digests[$module]=$(module_digest "$module")
    [[ -f $module/target/.digest && $(<"$module/target/.digest") == "${digests[$module]}" ]] ||
      stale+=("$module")
  done
  ((${#stale[@]})) || return 0
  say "Building ${stale[*]}"
  # Maven never removes a class or a resource whose source has gone.
  for module in "${stale[@]}"; do rm -rf "$module"/target/{classes,test-classes,generated-sources}; done
  # assemble_jar adds the natives, so that a change to C alone needs no Maven.
  maven package -DskipTests -Dcu4j.quick -Dcu4j.natives=none --also-make \
    --projects "$(IFS=, && echo "${stale[*]}")"
  if [[ " ${stale[*]} " == *' tests '* ]]; then
    compile_java22 tests/src/test/java22 tests/target/test-classes 'java/target/classes:tests/target/lib/*'
  fi
  for module in "${stale[@]}"; do echo "${digests[$module]}" >"$module/target/.digest"; done
}

assemble_jar() {
  local inputs
  inputs=$(digest java/target/cu4j.jar build/native/resources)
  [[ -f build/dist/cu4j.jar && -f build/.jar-digest && $(<build/.jar-digest) == "$inputs" ]] && return
  rm -f build/dist/cu4j{,-libraries}{-sources.jar,-javadoc.jar,.pom}
  cp java/target/cu4j.jar build/dist/
  quietly jar --update --no-compress --file build/dist/cu4j.jar -C build/native/resources cu4j
  echo "$inputs" >build/.jar-digest
}

# build MODULES: leaves the product and the samples in build/dist, and builds the given modules too.
build() {
  local module modules=(java libraries samples)
  for module; do [[ $module == samples ]] || modules+=("$module"); done
  use_jdk
  use_program cmake cmake
  build_native &
  local native=$!
  build_modules "${modules[@]}"
  wait "$native"
  mkdir -p build/dist
  assemble_jar
  cp libraries/target/cu4j-libraries.jar samples/target/cu4j-samples.jar build/dist/
}

dev_build() {
  case ${1:-} in
    '')
      build
      say "Built build/dist/cu4j.jar, cu4j-libraries.jar and cu4j-samples.jar"
      ;;
    --release) build_release "${@:2}" ;;
    --portability) check_portability ;;
    --native) build_native ;;
    --java22) compile_java22 java/src/main/java22 "${2:?--java22 takes the folder of classes}" ;; # For Maven.
    --without-cuda) check_build_without_cuda ;;
    --tests | --all)
      use_jdk
      use_cuda
      if [[ $1 == --all ]]; then build tests generator bench; else build tests; fi
      ;;
    *) fail "build takes --release, --portability, --without-cuda, --native, --tests or --all, not '$1'." ;;
  esac
}

generate_into() {
  use_jdk
  use_clang
  build_modules generator
  link_pinned_headers build/generator-include
  java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp 'generator/target/classes:generator/target/lib/*' \
    cu4j.generator.Main "$tools/clang/bin/clang" "$PWD/build/generator-include" "$1"
}

# Works on a copy, so that it changes nothing under a build that is running.
check_generated() {
  local copy=$PWD/build/generated-check folder folders
  rm -rf "$copy"
  mkdir -p "$copy"
  git ls-files -z --cached --others --exclude-standard |
    tar -c --null --ignore-failed-read --files-from=- | tar -x -C "$copy"
  generate_into "$copy"
  folders=$(cd "$copy" && find . -type d -name generated)
  for folder in $folders; do
    diff -r "$folder" "$copy/$folder" || fail "$folder is out of date: run ./dev generate."
  done
}

generate() {
  case ${1:-} in
    '') generate_into "$PWD" ;;
    --check) check_generated ;;
    *) fail "generate takes --check, not '$1'." ;;
  esac
}
