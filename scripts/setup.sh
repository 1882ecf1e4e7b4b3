# shellcheck shell=bash
# Installs what a fresh Debian machine lacks, and says what is needed on any other system.
# Sourced from the repository's root by scripts/run, scripts/test and .ci/run.

say() { printf 'occlux: %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }
is_debian() { has apt-get && has dpkg-query; }

apt_as_root() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@")
    if ((EUID == 0)); then "${command[@]}" >&2; else has sudo && sudo "${command[@]}" >&2; fi
}

# One stale source must not stop an install from the others.
refresh_packages() {
    [[ -n ${packages_refreshed:-} ]] || apt_as_root update || true
    packages_refreshed=1
}

# provide WHAT PACKAGE...: installs the Debian packages that are missing. If it cannot, it says what is
# needed and goes on, since the machine may have the same from elsewhere.
provide() {
    local what=$1 package missing=()
    shift
    if ! is_debian; then
        say "this needs $what (on Debian: $*)"
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing $what: ${missing[*]}"
    refresh_packages
    apt_as_root install -y --no-install-recommends "${missing[@]}" ||
        say "could not install them. As root, run: apt-get install ${missing[*]}"
}

# at_least WANTED FOUND
at_least() { [[ $2 == [0-9]* ]] && printf '%s\n' "$1" "$2" | sort -V -C; }

rust_is() { has cargo && at_least "$1" "$(rustc --version 2>/dev/null | cut -d' ' -f2)"; }

debian_version() { LC_ALL=C apt-cache policy "$1" | sed -n 's/^ *Candidate: //p'; }

# Takes Rust from Debian or through rustup. It never runs a downloaded script.
install_rust() {
    local wanted=$1 flavour
    if ! has rustup && is_debian; then
        refresh_packages
        # Debian keeps a recent compiler under the name rustc-web.
        for flavour in "" -web; do
            if at_least "$wanted" "$(debian_version "rustc$flavour")"; then
                provide "Rust" "rustc$flavour" "cargo$flavour" ca-certificates
                return
            fi
        done
        [[ $(debian_version rustup) != [0-9]* ]] || provide "Rust's installer" rustup ca-certificates
    fi
    if has rustup; then
        export RUSTUP_TOOLCHAIN=$wanted
        say "using Rust $wanted through rustup. Your default toolchain stays as it is"
        rustup toolchain install "$wanted" --profile minimal --no-self-update || true
    fi
}

set_up_build() {
    local wanted
    wanted=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    { has cc && has c++; } || provide "a C and C++ compiler" build-essential
    has cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    rust_is "$wanted" || install_rust "$wanted"
    hash -r
    if ! rust_is "$wanted"; then
        say "this needs Rust $wanted or later. Get rustup from https://rustup.rs, run 'rustup update', and try again"
        exit 1
    fi
}

# A software driver, or any driver beside a GPU's device file.
has_vulkan_adapter() {
    local driver='*'
    [[ -z ${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-} ]] || return 0
    compgen -G '/dev/dri/renderD*' >/dev/null || [[ -e /dev/nvidia0 ]] || driver='lvp_*'
    compgen -G "/usr/share/vulkan/icd.d/$driver.json" >/dev/null ||
        compgen -G "/etc/vulkan/icd.d/$driver.json" >/dev/null
}

set_up_graphics() {
    # Metal and Direct3D come with their systems.
    [[ $OSTYPE == linux* ]] || return 0
    provide "the Vulkan loader" libvulkan1
    has_vulkan_adapter || provide "Mesa's software Vulkan, as no adapter was found" mesa-vulkan-drivers
    provide "the window libraries for X11, xkbcommon and Wayland" libx11-6 libx11-xcb1 libxcb1 libxcursor1 \
        libxi6 libxkbcommon0 libxkbcommon-x11-0 libwayland-client0
}
