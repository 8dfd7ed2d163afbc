# shellcheck shell=bash
# shellcheck disable=SC2154 # bootstrap sets source_dir
# For bootstrap: what the list of packages holds, and installing from it with apt or dnf.

has_command() { command -v "$1" >/dev/null; }

# rows GROUPS PACKAGER: prints "COMMAND PACKAGE..." for each row in which the packager has something.
rows() {
  awk -v groups=",$1," -v packager="$2" '
    BEGIN { column = packager == "apt" ? 3 : packager == "dnf" ? 4 : 5 }
    NF > 0 && index(groups, "," $1 ",") && $column != "-" { gsub(",", " ", $column); print $2, $column }
  ' "$source_dir/tools/packages/list"
}

# missing_commands GROUPS
missing_commands() {
  local command
  for command in $(rows "$1" apt | cut -d' ' -f1); do
    [ "$command" = - ] || has_command "$command" || echo "$command"
  done
}

system_packager() {
  if has_command apt-get && has_command dpkg-query; then
    echo apt
  elif has_command dnf; then
    echo dnf
  fi
}

is_installed_by_apt() {
  # shellcheck disable=SC2016 # dpkg-query expands it
  [[ $(dpkg-query -W -f '${Status}\n' "$1" 2>/dev/null) == *'ok installed'* ]]
}
is_installed_by_dnf() { rpm --quiet --query --whatprovides "$1"; }

# missing_packages GROUPS PACKAGER
missing_packages() {
  local command packages package
  rows "$1" "$2" | while read -r command packages; do
    ! has_command "$command" || continue
    for package in $packages; do "is_installed_by_$2" "$package" || echo "$package"; done
  done | awk '!seen[$0]++' | xargs
}

# Trying a command would have sudo report a user who may not use it; -v does not.
can_become_root() {
  [ "$(id -u)" != 0 ] || return 0
  has_command sudo || return
  sudo -nv 2>/dev/null || [[ " $(id -nG) " =~ \ (sudo|wheel|admin)\  ]]
}

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_by_apt() {
  as_root sh -c 'apt-get -qq update;
    DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "$@" >/dev/null' apt-get "$@"
}

# Which names exist depends on the release and on its repositories; configure tells what is lacking.
install_by_dnf() { as_root dnf --quiet --assumeyes --setopt=strict=0 install "$@"; }

# install_system_packages GROUPS: does nothing without root, and fails where the packager does.
install_system_packages() {
  local packager missing
  packager=$(system_packager)
  [ -n "$packager" ] && [ "$package_source" = auto ] || return 0
  read -ra missing <<<"$(missing_packages "$1" "$packager")"
  [ ${#missing[@]} != 0 ] && can_become_root || return 0
  say "installing ${missing[*]}"
  "install_by_$packager" "${missing[@]}" || return
  # shellcheck disable=SC2034 # bootstrap reads it
  has_new_packages=yes
}

# system_advice GROUPS: what an administrator would run, if anything.
system_advice() {
  local packager missing
  packager=$(system_packager)
  [ -n "$packager" ] || return 0
  missing=$(missing_packages "$1" "$packager")
  [ -n "$missing" ] || return 0
  echo "$packager install $missing"
  [ "$packager" != dnf ] || echo "(on RHEL 9 and its clones, with the CRB and EPEL repositories; those of RHEL 8 are too old)"
}
