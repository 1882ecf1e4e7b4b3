# shellcheck shell=bash
# Gets what building for another system takes. Sourced from the repository's root, after scripts/setup.sh.

# Where toolchains and other large downloads are kept.
tools=${OCCLUX_TOOLS:-$PWD/target/tools}
# The oldest Rust for which conda-forge has every standard library that is used here.
conda_rust=1.96.0

has_std() { compgen -G "$(rustc --print target-libdir --target "$1")/libstd-*" >/dev/null; }

# rust_from_conda PACKAGE: puts conda-forge's Rust first on the path, with this package of the same version.
rust_from_conda() {
    local verb=install
    [[ -d $tools/rust ]] || verb=create
    if ! compgen -G "$tools/rust/conda-meta/$1-$conda_rust-*" >/dev/null; then
        say "installing $1 from conda-forge, in $tools"
        # Without its dependencies, which are a C compiler and its libraries.
        micromamba "$verb" --quiet --yes --root-prefix "$tools/mamba" --prefix "$tools/rust" --channel conda-forge \
            --no-deps "rust=$conda_rust" "rust-std-$(rustc --print host-tuple)=$conda_rust" "$1=$conda_rust" >&2
    fi
    export PATH=$tools/rust/bin:$PATH
    hash -r
}

# set_up_target TRIPLE: afterwards `cargo` can build for it.
set_up_target() {
    if has_std "$1"; then
        return
    elif has micromamba; then
        rust_from_conda "rust-std-$1"
    elif has rustup; then
        rustup target add "$1"
    elif [[ $1 == wasm32-* ]] && dpkg-query -s rustc-web &>/dev/null; then
        provide "Rust's library for the browser" libstd-rust-web-dev-wasm32 lld
    elif [[ $1 == wasm32-* ]]; then
        provide "Rust's library for the browser" libstd-rust-dev-wasm32 lld
    fi
    has_std "$1" || { say "this needs Rust's library for $1. Get rustup or micromamba, and try again" && exit 1; }
}

# build_for_browser PROFILE FOLDER NAME CARGO_ARGUMENT...: writes FOLDER/NAME.js and its wasm file.
build_for_browser() {
    local profile=$1 folder=$2 name=$3 wasm function flags=
    shift 3
    set_up_target wasm32-unknown-unknown
    has clang || provide "a C++ compiler for wasm" clang
    # meshopt's own math.h for wasm lacks these.
    for function in cosf floorf ceilf log2f ldexpf frexpf; do flags+="-D$function=__builtin_$function "; done
    # In a folder of its own, since this may be another compiler than the usual one.
    wasm=$(CFLAGS_wasm32_unknown_unknown=$flags cargo build --locked --target wasm32-unknown-unknown --profile "$profile" \
        --target-dir "${cross:-target/cross}" --message-format json-render-diagnostics "$@" |
        sed -n 's/.*"executable":"\([^"]*\.wasm\)".*/\1/p' | tail -n 1)
    RUSTFLAGS='' cargo run --locked --quiet --package occlux-bindgen --target-dir target/cross -- "$wasm" "$folder" "$name"
}

# build_site PROFILE: writes the viewer's static files to target/site, which is also its npm package.
build_site() {
    rm -rf target/site
    build_for_browser "$1" target/site occlux --bin occlux
    cp web/site/*.{html,css,js} web/site/{occlux-viewer.d.ts,package.json} LICENSE-* target/site
}

# build_example PROFILE: writes the example that embeds the library in a page to target/example.
build_example() {
    build_for_browser "$1" target/example yard --example page
    cp examples/page/index.html target/example
}
