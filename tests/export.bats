#!/usr/bin/env bats
# CSV, out and in.
load helpers

same_profile() {
	xtop-read -q "$1" >a.xts
	xtop-read -q "$2" >b.xts
	same "$(xtop-jsonl <a.xts | sort)" "$(xtop-jsonl <b.xts | sort)"
}

@test "a raw export reads back as the same profile" {
	grep -v novel "$FIXTURES/format-1.jsonl" >in.jsonl
	xtop export in.jsonl --raw deep/raw
	same_profile deep/raw in.jsonl
}

@test "a second export leaves nothing of the first" {
	xtop export "$SMALL" --raw raw
	echo '{"type":"span","name":"alone"}' >in.jsonl
	xtop export in.jsonl --raw raw
	same_profile raw in.jsonl
}

@test "--csv writes the results, and --raw the events" {
	xtop export "$SMALL" --csv stats --raw raw
	same "$(sqlite3 :memory: '.import --csv stats/duration.csv d' "select total_ns from d where side = 'device'")" 54000
	same "$(sqlite3 :memory: '.import --csv raw/task.csv t' "select sum(terminate_ns - launch_ns) from t where launch_ns != ''")" 54000
	[[ ! -e stats/task.csv && ! -e raw/duration.csv ]]
	refuses 2 'give --csv DIR, --raw DIR or both' xtop export "$SMALL"
}

@test "a formula stays text, and reads back unchanged" {
	printf '{"type":"task","launch_ns":-5,"kernel":"%s"}\n' '=1+1' '@x' '-x' "'=y" "'z" ' +a' 'a,\"b\"\nc' '' >in.jsonl
	xtop-read in.jsonl >in.xts
	run -0 xtop-csv --columns kernel,launch_ns <in.xts
	same "$output" "kernel,launch_ns
'=1+1,-5
'@x,-5
'-x,-5
''=y,-5
'z,-5
\"' +a\",-5
\"a,\"\"b\"\"
c\",-5
\"\",-5"
	echo "$output" >out.csv
	same_profile out.csv in.jsonl
}

@test "a failed export leaves nothing, and an export never replaces its input" {
	{ cat "$SMALL" && echo '{'; } >cut.jsonl
	refuses 1 'cut short' xtop export cut.jsonl --raw new/raw
	[[ ! -e new ]]
	xtop export "$SMALL" --raw raw
	refuses 1 'will not overwrite the input' xtop export -q raw --raw raw --filter id=1
	same_profile raw "$SMALL"
}

@test "CSV as spreadsheets and people save it reads like a clean file" {
	printf 'id,kernel,launch_ns,terminate_ns\n1,a b,1500,2000000\n2,c,,7\n' >clean.csv
	while read -r text; do
		printf '%b' "$text" >in.csv
		same_profile in.csv clean.csv
	done <<-'END'
		\xef\xbb\xbfID;Kernel;Launch NS;terminate_ns\r\n1;a b;1 500;2.000.000\r\n-;"";;\r\n2;c;NA;7
		My run\n\nid\tkernel\tlaunch_ns\tterminate_ns\t\n1\t"a b"\t1500.0\t2e+06\t\n\n2\tc\t\t7\t\n
		,id, kernel ,launch_ns,terminate_ns,active_ns\r0,1, a b ,"1,500","2,000,000",9\r1,2,c,,7,\r
		"id","kernel","kind","launch_ns","terminate_ns"\n"1","a b","","1500","2000000"\n"2","c","","","7"\n
		id,kernel,launch_ns,terminate_ns\n1,a b,1500,2000000\nid,kernel,launch_ns,terminate_ns\n2,c,,7\n
	END
}

@test "a keyword reads in any letter case, and an unknown one gets a warning" {
	printf "kind,launch_ns,terminate_ns\nMemory,0,5\nCOMPUTE,5,6\n" >in.csv
	echo '{"type":"task","kind":" Memory"} {"type":"task","kind":"COMPUTE"}' | jq -c . >in.jsonl
	for input in in.csv in.jsonl; do
		same "$(rows task .kind "$input" 2>&1 | xargs)" "memory compute"
		sed -i s/Memory/copy/ "$input"
		refuses 1 "the kind 'copy' is none of compute, memory, communication" xtop task --strict "$input"
	done
}

@test "a total or a note below a table gets a warning, but no kernel of that name above" {
	for footer in Total,3,9 "From the second run"; do
		printf "kernel,launch_ns,terminate_ns\ntotal,1,4\nb,2,5\n" >in.csv
		xtop task --strict in.csv
		printf "%s\n,,\n" "$footer" >>in.csv
		refuses 1 "line 4 of 'in.csv' looks like a total or a note" xtop task --strict in.csv
	done
}

@test "CSV that is ambiguous or damaged gets the line and the cause" {
	while IFS='|' read -r row reason; do
		printf 'id;kernel;launch_ns;terminate_ns\n0;a;1;2\n%s' "$row" >in.csv
		refuses 1 "line 3: $reason" xtop task in.csv
	done <<-'END'
		1;a;1.71E+18;2|launch_ns '1.71E+18' has lost digits
		1;a;1.500;2|launch_ns '1.500' may have a decimal point or a thousands mark
		1;a;soon;2|launch_ns 'soon' is not a whole number
		1;a;1;2;3|it has more cells than the heading's 4
		1;a;1|the file stops after 3 of 4 cells
		1;"a|the file stops inside a quoted cell
	END
}

@test "a table that is not there is misuse" {
	xtop-read "$SMALL" >in.xts
	refuses 2 "no table 'tasks'" xtop-csv tasks <in.xts
	refuses 2 "no table 'tasks'" xtop-jsonl tasks <in.xts
	refuses 2 "no column 'size'" xtop-csv --columns id,size <in.xts
}
