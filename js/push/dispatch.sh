#!/bin/sh
# Runs in place of git and of each git helper. `js/pi/git/exec-directory.ts` links every name to it.
#
# It executes the real program by that program's own path, and calls `client.js` first for a push.
# It uses only shell builtins, since PATH may lack everything else. Each variable outside a subshell
# has the prefix `child_env_`, so that no exported variable of the caller is overwritten.

child_env_name=${0##*/}
child_env_parent_directory=${0%/*}
child_env_directory=${child_env_parent_directory%/lfs}
# Sets child_env_runtime, child_env_client and child_env_default_exec_path.
. "$child_env_directory/.settings"

# Prints PATH without the entries that match the pattern $1.
filter_path() (
  set -f
  IFS=:
  separator=
  for entry in $PATH; do
    case $entry in
      $1) ;;
      *) printf %s "$separator$entry" && separator=: ;;
    esac
  done
)

# Prints the path of the program $1 on PATH, excluding this script.
find_program() (
  PATH=$(filter_path '*/child-env.git/*')
  command -v "$1"
)

# Prints the executable of the nearest ancestor process named git. Without /proc, only the parent
# is examined, and only if it was started by an absolute path.
find_calling_git() (
  if [ ! -r "/proc/$PPID/stat" ]; then
    program=$(command -p ps -o comm= -p "$PPID")
    case $program in /*/git) printf %s "$program" ;; esac
    return
  fi
  pid=$PPID
  while [ "$pid" -gt 1 ] && read -r stat < "/proc/$pid/stat"; do
    case $stat in "$pid (git) "*) printf %s "/proc/$pid/exe" && return ;; esac
    set -- ${stat##*) }
    pid=$2
  done
)

# Prints the exec path of the git that Pi had on its PATH, or fails if that git is gone.
print_default_exec_path() {
  [ -d "$child_env_default_exec_path" ] && printf %s "$child_env_default_exec_path"
}

# Prints the exec path that the calling git would use without GIT_EXEC_PATH.
find_exec_path() (
  unset GIT_EXEC_PATH
  caller=$(find_calling_git)
  # A scheduler runs this script by the path that `git maintenance start` stored.
  case :$PATH: in
    *:"$child_env_directory":*) ;;
    *) [ -z "$caller" ] && [ "$child_env_name" = git ] && print_default_exec_path && return ;;
  esac
  PATH=$(filter_path '*/child-env.git/*')
  # The git on PATH may be a wrapper of the caller, and then only the wrapper knows the exec path.
  if [ "$caller" -ef "$(command -v git)" ] || [ "$("$caller" --version)" = "$(git --version)" ]; then
    caller=git
  fi
  for program in "$caller" git; do
    directory=$("$program" --exec-path) && [ -d "$directory" ] && printf %s "$directory" && return
  done
  print_default_exec_path
) 2> /dev/null < /dev/null

# Prints the parent's command line. On Linux, its arguments are concatenated without separators.
get_parent_command() (
  if [ -r "/proc/$PPID/cmdline" ]; then
    read -r line < "/proc/$PPID/cmdline"
    printf %s "$line"
  else
    command -p ps -ww -o args= -p "$PPID"
  fi
) 2> /dev/null

# False once the package is uninstalled, or the user has unset GIT_EXEC_PATH.
is_check_enabled() {
  case ${GIT_EXEC_PATH-} in
    */child-env.git/*) [ -f "$child_env_client" ] ;;
    *) false ;;
  esac
}

# Runs `client.js` in mode $1. It starts in /, where a runtime loads no settings of the project.
run_client() (
  child_env_cwd=$(pwd -P) && cd / || exit
  [ -x "$child_env_runtime" ] || child_env_runtime=$(command -v node) || {
    echo 'pi-child-env stopped this push: it needs node on PATH to check for secrets.' \
      'To push without the check, put "env -u GIT_EXEC_PATH" before the command.' >&2
    exit 1
  }
  NODE_OPTIONS='' BUN_OPTIONS='' BUN_BE_BUN=1 \
    exec "$child_env_runtime" "$child_env_client" "$child_env_cwd" "$PPID" "$@"
)

# Runs the real program with the arguments after $1, if the client in mode $1 allows it.
# The client consumes stdin, and prints it again.
run_checked() {
  child_env_input=$(run_client "$@") || exit 1
  shift
  printf '%s\n' "$child_env_input" | "$child_env_program" "$@"
  exit
}

# Exports the real exec path. As git does, it keeps the outermost git's for all descendants.
export_exec_path() {
  [ -d "${PI_CHILD_ENV_GIT_EXEC_PATH-}" ] || PI_CHILD_ENV_GIT_EXEC_PATH=$(find_exec_path)
  export PI_CHILD_ENV_GIT_EXEC_PATH
  # Helpers that this directory does not list are found in the real one. git-subtree requires
  # GIT_EXEC_PATH to be the first entry.
  case $PATH: in
    "$child_env_directory:$PI_CHILD_ENV_GIT_EXEC_PATH":*) ;;
    *) PATH=$child_env_directory:$PI_CHILD_ENV_GIT_EXEC_PATH:${PATH#"$child_env_directory":} ;;
  esac
}

# This directory lists a helper that the calling git lacks. Runs the alias of that name, or lets
# git report the unknown command.
run_missing_helper() {
  child_env_command=${child_env_name#git-}
  if child_env_alias=$(git config "alias.$child_env_command"); then
    exec git -c "alias.child-env-alias=$child_env_alias" child-env-alias "$@"
  fi
  PATH=$(filter_path '*/child-env.git/*')
  GIT_EXEC_PATH=$PI_CHILD_ENV_GIT_EXEC_PATH exec git "$child_env_command" "$@"
}

if [ "$child_env_parent_directory" = "$child_env_directory" ]; then
  export_exec_path
  child_env_program=$PI_CHILD_ENV_GIT_EXEC_PATH/$child_env_name
  [ -x "$child_env_program" ] || child_env_program=$(find_program "$child_env_name") || {
    [ "$child_env_name" = git ] && exit 127
    run_missing_helper "$@"
  }
else
  # Started from `lfs/` on PATH. A version manager's shim may search PATH, and must not loop.
  PATH=$(filter_path '*/child-env.git/*/lfs')
  child_env_program=$(find_program git-lfs) || exec git-lfs "$@"
fi

case "$child_env_name $* " in
  "git --exec-path ")
    printf '%s\n' "$PI_CHILD_ENV_GIT_EXEC_PATH"
    exit
    ;;
  "git "*"pack-objects "*)
    # The other options of a push differ between versions of git.
    case " $* " in
      *" --revs "*"--stdout "* | *" --stdout "*"--revs "*)
        # git packs in the same way for a bundle, a clone or a fetch.
        case $(get_parent_command) in
          *push* | *send-pack*) ;;
          *upload-pack* | *bundle*create*) exec "$child_env_program" "$@" ;;
        esac
        is_check_enabled && run_checked pack "$@"
        ;;
    esac
    ;;
  "git "*"rev-list "*"--objects "*)
    # git-lfs selects the files to upload with this command.
    case $(get_parent_command) in
      *git-lfs*push*) is_check_enabled && run_checked lfs-revisions "$@" ;;
    esac
    ;;
  "git-lfs push "* | "git-lfs pre-push "*)
    if is_check_enabled; then
      # git-lfs looks for git on PATH.
      export_exec_path
      case " $* " in
        *" --stdin "*) run_checked lfs-command "$@" ;;
        " push "*) run_client lfs-command "$@" < /dev/null || exit 1 ;;
      esac
    fi
    ;;
  "git-add--interactive "* | "git-archimport "* | "git-cvs"* | "git-send-email "* | "git-svn "*)
    # In a relocatable git, these Perl scripts derive their library path from GIT_EXEC_PATH.
    GIT_EXEC_PATH=$PI_CHILD_ENV_GIT_EXEC_PATH
    ;;
esac
exec "$child_env_program" "$@"
