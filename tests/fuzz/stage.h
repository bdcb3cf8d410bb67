/* Put before a program in cmd, so that one process can run it again and again. Its variables
 * go into a section of their own, which analyses.c restores after each run. */
#pragma once
#pragma clang section data = "stage_data" bss = "stage_bss"
#define xt_cli_init start_stage
