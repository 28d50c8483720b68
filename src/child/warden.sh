# Runs the child, and removes every trace of it once the controller lets go.
#
# $1 is the child's folder and the rest is its command. Standard input is a
# pipe that ends when the test does, or when the controller dies. Standard
# output gets the child's process id, and later its exit status.

folder=$1
shift
trap : HUP INT TERM QUIT PIPE

# Emacs gives each subprocess a session of its own, and an orphan has no parent
# to go by. What marks them all is the environment that they inherit.
kill_by_environment() {
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    pids=$(ps axeww -o pid= -o command= | while read -r pid line; do
      case "$line " in
        *" HOME=$folder/home "* | *" TMPDIR=$folder/tmp "*) echo "$pid" ;;
      esac
    done)
    [ -n "$pids" ] || return 0
    kill -KILL $pids 2>/dev/null
  done
}

# On Linux this shell adopts orphans, so each round finds the next generation.
kill_children() {
  while pids=; read -r pids <"$children"; [ -n "$pids" ]; do
    kill -KILL $pids
    wait $pids
  done 2>/dev/null
}

remove_folder() {
  cd /
  rm -rf "$folder" 2>/dev/null || { chmod -R u+rwx "$folder"; rm -rf "$folder"; }
}

(
  HOME=$folder/home TMPDIR=$folder/tmp "$@" </dev/tty >/dev/tty &
  echo $!
  wait $! 2>/dev/null
  echo $?
) &

# The deputy cleans up when the named pipe closes, as it does if this shell is killed.
(
  trap '' HUP INT TERM QUIT
  while read -r _; do :; done <"$folder/warden"
  kill_by_environment
  remove_folder
) >/dev/null &
deputy=$!
exec 3>"$folder/warden"

while read -r _; do :; done

children=/proc/$$/task/$$/children
if [ -r "$children" ]; then
  kill_children
  remove_folder
else
  exec 3>&-
  while kill -0 $deputy 2>/dev/null; do wait $deputy; done
fi
