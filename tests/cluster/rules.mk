# Apart from `make test`, because it installs Slurm and Open MPI, and must run as root.
# Both listen on every address, so the tests get a network with nothing but its own loopback.
.PHONY: test-cluster
test-cluster: test-programs
	.ci/install-packages tests/cluster/packages.txt
	XTOP_BUILD=$(abspath $(BUILD)) unshare --net tests/run tests/cluster/cluster.bats
