# shellcheck shell=bash disable=SC2154,SC2034
# Runs Windows programs on wgpu's DX12 back end with no GPU: Wine 10's vkd3d on lavapipe, with Microsoft's
# FXC. Sourced by scripts/test-on, which gets `for_windows` and `runner`. It needs root, and 4 GB in $tools.
#
# Wine 8 cannot bind wgpu's sampler heap, so Wine comes from a Debian 13 of its own.

triple=x86_64-pc-windows-gnu
if ((EUID != 0)) || ! is_debian; then
    say "this makes a chroot, so it needs root on Debian. On Windows: set WGPU_BACKEND=dx12 and run cargo test"
    exit 1
fi
provide "a Windows linker, Xvfb and debootstrap" g++-mingw-w64-x86-64-win32 xvfb xauth debootstrap
has npm || provide "Node.js" nodejs npm

export WINE_ROOT=$tools/debian-13
if [[ ! -e $WINE_ROOT/ready ]]; then
    say "installing Wine in $WINE_ROOT"
    mkdir -p "$WINE_ROOT/occlux"
    [[ -x $WINE_ROOT/usr/bin/apt-get ]] || debootstrap --variant=minbase trixie "$WINE_ROOT" >/dev/null
    DEBIAN_FRONTEND=noninteractive chroot "$WINE_ROOT" sh -c \
        'apt-get -qq update && apt-get -qq -y install --no-install-recommends wine wine64 mesa-vulkan-drivers libvulkan1' >/dev/null
    # Dawn's own package carries Microsoft's redistributable compiler.
    (cd "$WINE_ROOT/occlux" && npm pack --silent webgpu@0.6.2 |
        xargs tar --strip-components 3 -x package/dist/win32-x64/d3dcompiler_47.dll -z -f)
    touch "$WINE_ROOT/ready"
fi
cp /usr/lib/gcc/x86_64-w64-mingw32/*-win32/lib{stdc++-6,gcc_s_seh-1}.dll "$WINE_ROOT/occlux"

for_windows=(--target "$triple" --target-dir target/cross --no-default-features --features program)
if has_std $triple || ! has micromamba; then
    set_up_target $triple
else
    # conda-forge has no such library, but has its source.
    rust_from_conda rust-src
    export RUSTC_BOOTSTRAP=1
    for_windows+=(-Zbuild-std)
    library=$(rustc --print target-libdir --target $triple)
    mkdir -p "$library"
    for name in rsbegin rsend; do
        rustc --target $triple --emit obj -o "$library/$name.o" "$tools/rust/lib/rustlib/src/rust/library/rtstartup/$name.rs"
    done
fi
runner=("$PWD/scripts/in-wine")
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=${runner[0]}
