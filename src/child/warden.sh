# Runs the child, and removes every trace of it once the controller lets go.
#
# $1 is the child's folder and the rest is its command. Standard input is a
# pipe that ends when the test does, or when the controller dies. Standard
# output gets the child's process id, and later its exit status.

folder=$1
shift
trap : HUP INT TERM QUIT PIPE
(
  "$@" </dev/tty >/dev/tty &
  echo $!
  wait $! 2>/dev/null
  echo $?
) &
while read -r _; do :; done

# On Linux this shell adopts orphans, so each round finds the next generation.
children=/proc/$$/task/$$/children
if [ -r "$children" ]; then
  while pids=; read -r pids <"$children"; [ -n "$pids" ]; do
    kill -KILL $pids
    wait $pids
  done 2>/dev/null
else
  trap '' HUP TERM
  pkill -TERM -g $$
  sleep 0.2
  pkill -KILL -P $!
fi
cd /
rm -rf "$folder" 2>/dev/null || { chmod -R u+rwx "$folder"; rm -rf "$folder"; }
