# `make demo` and `make test` do all the set-up that they need. See README.md.

PREFIX ?= $(HOME)/.local

# The compiler of the committed components. Their bytes depend on it, so raise it together with
# `rust-version` in the guest crates, and run `make policies`.
GUEST_RUST := 1.96.0

GUARDS := $(shell sed -n 's/^policy-\([a-z0-9-]*\).*/\1/p' policies/guards/Cargo.toml)
OPTIONAL := $(filter-out guards $(GUARDS),$(patsubst policies/%/Cargo.toml,%,$(wildcard policies/*/Cargo.toml)))
POLICIES := guards $(OPTIONAL)
TEST_GUESTS := able probe reader wasi-probe frozen-migrations $(GUARDS:%=policy-%)

WASM := wasm32-unknown-unknown
GUEST_TOOLCHAIN := $(CURDIR)/.tools/rust-$(GUEST_RUST)
GUEST_RUSTC := $(GUEST_TOOLCHAIN)/bin/rustc
CARGO_HOME ?= $(HOME)/.cargo

# A static binary starts a millisecond sooner, and ignores a project's LD_PRELOAD.
ifeq ($(shell uname -s),Linux)
STATIC := -C target-feature=+crt-static
endif

.PHONY: build install demo test lint test-programs test-rust test-agents guests policies check-policies soak bench
.NOTPARALLEL:

build:
	cargo rustc --locked --release -p hookcage --bin hookcage -- $(STATIC)
	mkdir -p target/bin
	install target/release/hookcage target/bin/hookcage

# Records which functions hook calls run, for the linker. It needs valgrind.
.PHONY: layout
layout:
	cargo rustc --locked --release -p hookcage --bin hookcage -- $(STATIC) -C strip=none
	cargo build --locked --profile quick --workspace --example layout
	target/quick/examples/layout "$(CURDIR)/target/release/hookcage"

# The rename keeps the registered path working throughout an upgrade.
install: build
	mkdir -p "$(PREFIX)/bin"
	install target/bin/hookcage "$(PREFIX)/bin/.hookcage.new"
	mv "$(PREFIX)/bin/.hookcage.new" "$(PREFIX)/bin/hookcage"

demo: build
	@sh examples/demo.sh "$(CURDIR)/target/bin/hookcage"

# The release build ends with minutes on one core, and the agents often wait, so the lints and the
# Rust tests are built beside them.
test: check-policies
	nice $(MAKE) lint test-programs & other=$$!; \
		$(MAKE) -o guests test-agents; agents=$$?; wait $$other && exit $$agents
	$(MAKE) test-rust

# In the tests' profile, so that macros and build scripts are built once for both.
lint: check-dependencies lint-fuzz
	cargo fmt --all --check
	cargo clippy --locked --profile quick --workspace --all-targets -- -D warnings

.PHONY: check-dependencies
check-dependencies: .tools/cargo-deny/bin/cargo-deny
	$< --workspace --locked check licenses sources bans

.tools/cargo-deny/bin/cargo-deny:
	if command -v micromamba >/dev/null; then \
		micromamba create -y -q -p "$(CURDIR)/.tools/cargo-deny" -c conda-forge cargo-deny; \
	else \
		cargo install --locked --root .tools/cargo-deny cargo-deny; \
	fi

CARGO_TEST = HOOKCAGE_BINARY="$(CURDIR)/target/bin/hookcage" cargo test --locked --profile quick --workspace
test-programs:
	$(CARGO_TEST) --no-run

test-rust: build guests
	$(CARGO_TEST)

test-agents: tests/agents/node_modules build guests
	cd tests/agents && npm run --silent lint && npm test

tests/agents/node_modules: tests/agents/package-lock.json
	cd tests/agents && npm ci --no-audit --no-fund
	touch $@

.PHONY: dist release-check check-install
dist: build
	release/archive.sh target/bin/hookcage target/dist

# The checks that are too slow for CI.
release-check: soak fuzz check-install

# With cargo it installs the last commit, and builds everything anew.
check-install: dist
	tests/install.sh archive "$(CURDIR)/target/dist"
	tests/install.sh cargo

# Load, kills and a busy machine, which take minutes. macOS has no `timeout`.
soak: build guests
	$$(command -v timeout >/dev/null && echo timeout 1800) \
		env $(CARGO_TEST) --test e2e -- --ignored --nocapture --test-threads 1 soak::

# Each target in turn, on one core. An input that crashes, or passes the time or the memory, fails
# and is left in fuzz/artifacts/. The sanitizers would need a nightly Rust.
ifndef FUZZ_SECONDS
FUZZ_SECONDS := 600
release-check: FUZZ_SECONDS := 60
endif
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard fuzz/targets/*.rs)))
CARGO_FUZZ := .tools/cargo-fuzz/bin/cargo-fuzz
.PHONY: fuzz lint-fuzz
fuzz: $(CARGO_FUZZ)
	node fuzz/seed.mjs
	for target in $(FUZZ_TARGETS); do \
		$(CARGO_FUZZ) run --sanitizer none --codegen-units 16 $$target -- \
			-dict=fuzz/dictionaries/$$target.dict -max_total_time=$(FUZZ_SECONDS) \
			-max_len=4096 -len_control=0 -entropic_scale_per_exec_time=1 \
			-timeout=30 -rss_limit_mb=2048 || exit; \
	done

# In the shared target folder most libraries are checked already.
lint-fuzz:
	cd fuzz && cargo fmt --check
	cd fuzz && cargo clippy --locked --profile quick --no-default-features --target-dir ../target -- -D warnings

$(CARGO_FUZZ):
	cargo install --locked --root .tools/cargo-fuzz cargo-fuzz

# BENCH names some of the sections in tests/bench/main.rs. BINARY can be another build, to compare.
BINARY ?= $(CURDIR)/target/bin/hookcage
bench: build guests
	cargo bench --locked --profile quick --workspace --bench speed -- "$(BINARY)" $(BENCH)

# Every guest crate, as a component in target/components/. The remapping keeps the bytes the same
# in every checkout. Each group is built apart from the others, whose libraries' features would
# otherwise change it. With `--workspace` the wrapper shares its libraries with the tests.
GUEST_BUILD = RUSTC="$(GUEST_RUSTC)" CARGO_ENCODED_RUSTFLAGS="$$flags" \
	cargo build --locked --profile guest --target $(WASM)
guests: $(GUEST_RUSTC)
	cargo fetch --locked
	flags=$$(printf '%s\037' -Clink-arg=--compress-relocations -Clink-arg=--initial-heap=262144; \
	for registry in "$(CARGO_HOME)"/registry/src/*; do \
		printf '%s\037' "--remap-path-prefix=$$registry=registry"; \
	done)"--remap-path-prefix=$(CURDIR)=." && \
	$(GUEST_BUILD) -p policy-guards --features hookcage-sdk/initial-heap && \
	$(GUEST_BUILD) $(OPTIONAL:%=-p policy-%) --features hookcage-sdk/initial-heap && \
	$(GUEST_BUILD) $(TEST_GUESTS:%=-p %)
	cargo build --locked --profile quick --workspace --bin hookcage-componentize
	mkdir -p target/components
	for crate in $(POLICIES:%=policy-%) $(TEST_GUESTS); do \
		target/quick/hookcage-componentize "target/$(WASM)/guest/$$(echo $$crate | tr - _).wasm" \
			"target/components/$${crate#policy-}.wasm" || exit; \
	done

# Refreshes the committed components, which the binary embeds.
policies: guests
	cp $(POLICIES:%=target/components/%.wasm) policies/built/

# The bytes can depend on the compiler's platform too.
check-policies: guests
ifeq ($(shell uname -sm),Linux x86_64)
	for policy in $(POLICIES); do \
		cmp target/components/$$policy.wasm policies/built/$$policy.wasm || \
		{ echo "policies/built/$$policy.wasm is stale: run 'make policies'"; exit 1; }; \
	done
else
	@echo "SKIPPED: the comparison with policies/built/, which is made on Linux x86-64."
endif

$(GUEST_RUSTC):
	if command -v micromamba >/dev/null; then \
		micromamba create -y -q -p "$(GUEST_TOOLCHAIN)" -c conda-forge \
			rust=$(GUEST_RUST) rust-std-$(WASM)=$(GUEST_RUST); \
	else \
		rustup toolchain install $(GUEST_RUST) --profile minimal --target $(WASM) && \
		mkdir -p .tools && \
		ln -sfn "$$(rustup run $(GUEST_RUST) rustc --print sysroot)" "$(GUEST_TOOLCHAIN)"; \
	fi
