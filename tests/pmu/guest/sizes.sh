# shellcheck shell=sh disable=SC2034 # read by the guest's measurements and the host's checks

# The instructions of a first task and of three more. All differ, so none can pass for another.
first=100000000 second=60000000 third=40000000 fourth=20000000
# Long enough for each of the multiplexed events to have hundreds of turns.
multiplexed=200000000
profiled=40000000
# The emulator loses instruction overflows that come faster than the kernel's tick, about 62,500.
threshold=100000
# The emulated clock runs at 1 GHz, and ../boot makes each instruction last 2^6 ns.
cycles_per_instruction=64
# Several of these fit in one time slice.
cycle_threshold=1000000
