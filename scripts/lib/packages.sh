# shellcheck shell=bash

# install_packages NAME...: installs those of the Debian packages that are missing.
install_packages() {
  if ! has apt-get; then
    say "This is not Debian or Ubuntu. Going on, with your system's packages for: $*"
    return
  fi

  local package missing=() lacking=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  for package; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    has sudo || die "packages are missing. As root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "Installing ${missing[*]}"
  # One dead third-party source fails the update, though the others were read.
  "${apt[@]}" update || say "apt-get update failed. Going on with the lists at hand."

  for package in "${missing[@]}"; do
    [[ $(LC_ALL=C apt-cache policy "$package") == *"Candidate: "[0-9]* ]] || lacking+=("$package")
  done
  ((${#lacking[@]} == 0)) ||
    die "this release's package lists lack: ${lacking[*]}. On Ubuntu, enable 'universe'." \
      "If they are still missing, use Debian 12, Ubuntu 24.04 or later."
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}
