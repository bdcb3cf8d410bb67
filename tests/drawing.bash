# shellcheck shell=bash
# For tests of the programs that draw text.
export LSAN_OPTIONS=suppressions=$ROOT/tests/fontconfig.supp:print_suppressions=0
