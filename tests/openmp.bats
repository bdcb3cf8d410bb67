#!/usr/bin/env bats
# shellcheck disable=SC2016 # Some commands are for another shell to expand.
load recording

BUSY_MS='map(.terminate_ns - .launch_ns) | add / 1e6'

# within LEAST MOST VALUE
within() {
	awk "BEGIN { exit !($1 <= $3 && $3 <= $2) }" || { echo "$3 is not within $1 to $2" && false; }
}

@test "a planted 4:1 split reads 1.6, bound or not, and the findings name the region" {
	line=$(grep -n -m 1 'pragma omp parallel' "$ROOT/tests/workloads/omp-scenes.c" | cut -d: -f1)
	for bound in false true; do
		OMP_PROC_BIND=$bound xtop run -o $bound -- omp-scenes split 3
		name=$(rows task .kernel $bound | jq -r . | sort -u)
		[[ $name == "split (omp-scenes.c:$line)" || $name == "split (omp-scenes.c:$((line + 1)))" ]]
		same "$(every task 'map([.region, .team_thread]) | sort' $bound)" '[[0,0],[0,1],[1,0],[1,1],[2,0],[2,1]]'
		within 1.45 1.65 "$(xtop kernels $bound --json | jq '.[0].imbalance')"
		holds "$(xtop map $bound)" "$name"
	done
	same "$(every task 'all([.dispatch_ns, .launch_ns, .terminate_ns, .complete_ns] | . == sort and .[0])' true)" true
}

@test "regions are named by function and line, in one function or at its very end" {
	[[ $(uname -m) == x86_64 ]] || skip 'elsewhere, names are only as good as the line of the call'
	cat >named.c <<-'END'
		#include <unistd.h>
		__attribute__((noinline)) void ends_with_one(void) {
			_Pragma("omp parallel") usleep(1);
		}
		__attribute__((noinline)) void loops_over_two(int rounds) {
			while (rounds--) {
				_Pragma("omp parallel") usleep(2);
				_Pragma("omp parallel") usleep(3);
			}
		}
		int main(int count, char **words) { ends_with_one(); loops_over_two(count); return !words; }
	END
	for flags in -O0 -O2 '-O2 -fno-pie -no-pie'; do
		# shellcheck disable=SC2086
		gcc -g -fopenmp $flags named.c -o named
		xtop run -- ./named
		same "$(every task 'map(.kernel) | unique')" \
			'["ends_with_one (named.c:3)","loops_over_two (named.c:7)","loops_over_two (named.c:8)"]'
	done
}

@test "the CPU's topology comes from hwloc" {
	taskset -c 0,1 true || skip 'needs CPUs 0 and 1'
	HWLOC_SYNTHETIC='pack:2 l3:1 core:1 pu:1' OMP_PROC_BIND=true OMP_PLACES='{0},{1}' xtop run -- omp-scenes split 1
	same "$(rows device '[.subs, .clusters_per_sub, .mus_per_cluster, .threads_per_mu]' xtop)" '[2,1,1,1]'
	same "$(every task 'map([.team_thread, .sub, .cluster, .mu, .thread]) | sort')" '[[0,0,0,0,0],[1,1,0,0,0]]'
}

@test "waiting at a barrier or a taskwait is never work, and nested work counts once" {
	for scene in phases taskwait nested; do xtop run -o $scene -- omp-scenes $scene; done
	within 100 150 "$(every task "$BUSY_MS" phases)" # 200 with the waits
	within 60 110 "$(every task "$BUSY_MS" taskwait)"
	within 160 230 "$(every task "$BUSY_MS" nested)"
}

@test "each explicit task is a task, and ids follow dispatch" {
	same "$(xtop run -- omp-scenes tasks 1000)" 'sum 499500'
	same "$(every task 'map(select(.args == "{\"construct\":\"task\"}" and .terminate_ns)) | length')" 1000
	same "$(every task 'map(.id) | sort == [range(length)]')" true
	same "$(every task 'sort_by(.id) | map(.dispatch_ns) | . == sort')" true
	same "$(every warning length)" 0
}

@test "a gfortran program is recorded" {
	cat >sum.f90 <<-'END'
		program total
		  use omp_lib
		  integer :: i, s = 0
		  call omp_set_num_threads(3)
		  !$omp parallel do reduction(+:s)
		  do i = 1, 100
		    s = s + i
		  end do
		  print '(i0)', s
		end program
	END
	gfortran -g -fopenmp sum.f90 -o sum
	same "$(xtop run -- ./sum)" 5050
	same "$(every task 'map(.team_thread) | unique')" '[0,1,2]'
	holds "$(rows task .kernel xtop)" '(sum.f90:'
}

@test "Debian's gm and par2 are recorded, with the same results" {
	export OMP_NUM_THREADS=2
	draw=(gm convert -size 600x600 gradient:red-blue -blur 0x3 -resize 50% -rotate 20 ppm:-)
	same "$(xtop run -o gm -- "${draw[@]}" | cksum)" "$("${draw[@]}" | cksum)"
	holds "$(rows task .kernel gm)" 'libGraphicsMagick'
	seq 100000 >data
	xtop run -o par2 -- par2 create -qq -b20 -t2 data
	par2 verify -qq data.par2
	same "$(every task 'length > 2 and all(.terminate_ns)' par2)" true
}

@test "a program that libomp cannot run stays on libgomp, even as a child or through a library" {
	cat >needy.c <<-'END'
		#include <omp.h>
		#include <stdio.h>
		void needy(void) {
			omp_event_handle_t event;
			#pragma omp parallel num_threads(2)
			#pragma omp single
			{
				#pragma omp task detach(event)
				puts("detached");
				omp_fulfill_event(event);
			}
		}
	END
	echo 'void needy(void); void middle(void) { needy(); }' >middle.c
	echo 'void middle(void); int omp_get_max_threads(void); int main(void) { middle(); return !omp_get_max_threads(); }' >main.c
	cc -fopenmp needy.c middle.c main.c -o direct
	cc -fopenmp -shared -fPIC needy.c -o libneedy.so
	cc -shared -fPIC middle.c "$PWD/libneedy.so" -o libmiddle.so
	cc -fopenmp main.c "$PWD/libmiddle.so" -o indirect
	for program in direct indirect; do
		run -0 --separate-stderr xtop run -o $program.d -- sh -c "./$program && omp-scenes split 1"
		same "$output" detached
		holds "$stderr" "OpenMP is not recorded: '$program' stays on gcc's libgomp"
		same "$(every task length $program.d)" 2
	done

	cat >opener.c <<-'END'
		#include <dlfcn.h>
		int omp_get_max_threads(void);
		int main(void) { return !omp_get_max_threads() || !dlopen("./libneedy.so", RTLD_NOW); }
	END
	cc -fopenmp opener.c -o opener
	run xtop run -- ./opener
	holds "$output" "warning: 'libneedy.so' needs omp_fulfill_event"
	run -0 xtop run --no-openmp -- ./opener
}

@test "what libomp would abort on, or remark on, runs as it does on libgomp" {
	cat >scan.c <<-'END'
		#include <omp.h>
		#include <stdio.h>
		int main(void) {
			int sum = 0, sums[10] = {0};
			omp_set_nested(1);
			#pragma omp parallel for reduction(inscan, +: sum)
			for (int at = 0; at < 10; at++) {
				sum += at;
				#pragma omp scan inclusive(sum)
				sums[at] = sum;
			}
			printf("%d\n", sums[4]);
		}
	END
	cc -w -fopenmp scan.c -o scan
	same "$(xtop run -- ./scan)" 10
	sed '/pragma omp scan/d; s/inscan, //' scan.c | cc -w -fopenmp -xc - -o nested
	run -0 xtop run -- ./nested
	lacks "$output" OMP:
	has_tasks
}

@test "--no-openmp leaves the runtime alone, even after xtop env, and says so" {
	run -0 xtop env -- xtop run --no-openmp -- sh -c 'omp-scenes tasks 10; echo "[$LD_AUDIT$OMP_TOOL_LIBRARIES]"'
	holds "$output" $'sum 45\n[]'
	holds "$output" 'OpenMP is not recorded: --no-openmp'
	[ ! -e xtop ]
}
