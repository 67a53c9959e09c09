# shellcheck shell=bash disable=SC2154
# `./dev test --consumers`: uses the package from outside the checkout, in each way that users do.

maven_in_scratch() { maven -Dmaven.repo.local="$scratch/repository" "$@"; }

consumer_runs() {
  local output
  output=$(cd "$scratch/consumer" && run_java "$@" 2>&1) || true
  [[ $output == 'squares: [0, 1, 4, 9, 16]' ]] || fail "the consumer printed: $output"
}

dependencies_in() { sed -n '/<dependencies>/,/<\/dependencies>/s|.*<artifactId>\(.*\)</artifactId>|\1|p' "$1"; }

# check_consumer ORIGIN: builds tests/consumer on what the scratch repository holds, and runs it.
check_consumer() {
  local installed=("$scratch"/repository/io/github/cu4j/cu4j{,-libraries}/*/*.pom)
  refuse "an installed POM is not plain" "$(grep -E '<(parent|profiles)>|[$]\{' "${installed[@]}")"
  [[ ! $(dependencies_in "${installed[0]}") ]] || fail "cu4j must depend on nothing."
  [[ $(dependencies_in "${installed[1]}") == cu4j ]] || fail "cu4j-libraries must depend on cu4j alone."
  rm -rf "$scratch/consumer"
  cp -r tests/consumer "$scratch/"
  maven_in_scratch -f "$scratch/consumer" package -Dcu4j.version="$(basename "${installed[0]%/*}")"
  local jars=${installed[0]%.pom}.jar:${installed[1]%.pom}.jar:target/consumer.jar
  check "$1, on the class path" consumer_runs -cp "$jars" consumer.Squares
  check "$1, on the module path" consumer_runs --enable-native-access=jcuda -p "$jars" -m consumer/consumer.Squares
  check "$1, shaded" consumer_runs -jar target/consumer-shaded.jar
}

# The compiler, the linker and their headers all come from one more dependency.
check_compiler_from_maven() {
  local platform=linux-x86_64 repository=$scratch/repository output
  [[ $(uname -m) != aarch64 ]] || platform=linux-arm64
  local ours=("$repository"/io/github/cu4j/cu4j/*/cu4j-*.pom)
  maven_in_scratch -f "$scratch/consumer" compile -Pcompiler -Dcuda.platform="$platform" \
    -Dcu4j.version="$(basename "${ours[0]%/*}")"
  local jars=("${ours[0]%.pom}.jar" "$repository"/org/bytedeco/cuda-redist/*/*.jar "$scratch/consumer/target/classes")
  output=$(nvrtc='' run_java -Dcu4j.nvcc=none -Dcu4j.cache.dir="$scratch/cache" \
    -cp "$(IFS=: && echo "${jars[*]}")" consumer.Halves 2>&1) || true
  [[ $output == 'halves: [0.099975586, 2048.0, Infinity]' ]] || fail "the consumer printed: $output"
  compgen -G "$scratch/cache/libraries-*/libnvrtc.so.13" >/dev/null || fail "NVRTC did not come from the jar."
}

# What a packager does: the libraries from `cmake --install`, and a jar that holds none.
check_bare_library() {
  build_native
  build_modules java libraries
  quietly cmake --install build/native --prefix "$scratch/prefix"
  refuse "the jar was to have no natives" "$(jar --list --file java/target/cu4j.jar | grep '\.so$')"
  local folder both_jars=$PWD/java/target/cu4j.jar:$PWD/libraries/target/cu4j-libraries.jar
  folder=$(echo "$scratch"/prefix/lib*)
  [[ $driver != simulator ]] || driver=$folder/libcu4j-simulator.so
  consumer_runs -Djava.library.path="$folder" -cp "$both_jars:target/consumer.jar" consumer.Squares
}

check_reproducible() {
  [[ ! $(git status --porcelain) ]] || fail "commit first: a clone cannot reproduce what is not committed."
  (cd "$scratch/clone" && umask 077 && TZ=Asia/Tokyo ./dev build --release)
  local file
  for file in build/dist/*; do cmp "$file" "$scratch/clone/$file"; done
}

test_consumers() {
  export CU4J_TOOLS=$tools
  choose_driver
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT

  build_release
  local artifact
  for artifact in build/dist/cu4j{,-libraries}; do
    maven_in_scratch --non-recursive install:install-file -Dfile="$artifact.jar" -DpomFile="$artifact.pom"
  done
  check_consumer 'the release'
  check 'a compiler from Maven' check_compiler_from_maven
  check 'the bare library of cmake --install' check_bare_library

  rm -r "$scratch/repository/io/github/cu4j"
  git clone --quiet "file://$PWD" "$scratch/clone"
  maven_in_scratch -f "$scratch/clone" --projects java,libraries install
  check_consumer "a clone's build"
  check 'a second release build gives the same bytes' check_reproducible
  test_anywhere
}
