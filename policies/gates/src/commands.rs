//! The commands that test and that ship. Each list has patterns that are parted by semicolons.

use hookcage_conditions::Command;
use hookcage_sdk::{Run, listed};

use crate::Settings;
use crate::gate::Stage;

const TESTS: &str = "{npm,pnpm,yarn,bun,deno} {t,test,test:*}; {npm,pnpm,yarn,bun,deno,turbo} {run,run-script,task} test*; \
    node --test; {jest,vitest,mocha,ava,pytest,py.test,tox,nox,rspec,phpunit,pest,ctest,bats,gotestsum}; \
    {playwright,ng,nx,turbo,go,dotnet,mix,swift,bazel,rails,flutter,dart,sbt,stack,cabal,hatch,composer} test; \
    cypress run; python* -m {pytest,unittest}; {python*,php} {manage.py,artisan} test; manage.py test; \
    cargo {t,test,nextest}; {make,just,task,rake} ** {test*,check,spec}; zig build test; \
    {mvn,mvnw,gradle,gradlew} ** {test,*:test,verify,check}; {test,tests,run-tests,run_tests}.sh; \
    {pnpm,yarn,bun} {vitest,jest,mocha,playwright}; yarn workspace * test*; hatch run test*; tsx --test; \
    coverage run {pytest,unittest}; xcodebuild ** test; {test_*.py,*_test.py,*.test.?s}";

const COMMITS: &str = "git commit; jj commit";

const PUSHES: &str = "git push; jj git push; gh pr merge";

const DEPLOYS: &str = "{npm,pnpm,yarn,bun,cargo,poetry,uv} publish; {npm,pnpm,yarn,bun} run {deploy*,release}; \
    {pnpm,yarn,fly,flyctl,vercel,netlify,wrangler,firebase,serverless,sls,cdk,sam,kamal,eb} deploy; \
    {make,just,task} ** deploy*; deploy{,.*,-*,_*}; vercel --prod; railway up; {gcloud,aws,az} ** deploy; \
    {kubectl,terraform,tofu} apply; helm {install,upgrade}; pulumi up; {docker,podman,gem} push; \
    docker stack deploy; twine upload; gh release create";

/// With one of these a command neither tests nor ships. The last two count only with no value.
const IDLE: &str = "--help --dry-run --no-run --collect-only --co --list --listTests";
const IDLE_AT_END: &str = "--version -h";

impl Settings {
    /// The commands of a stage or, with none, those that test.
    fn patterns(&self, stage: Option<Stage>) -> Vec<Command> {
        let (known, own): (_, &[Command]) = match stage {
            None => (TESTS, &self.tests),
            Some(Stage::Commit) => (COMMITS, &[]),
            Some(Stage::Push) => (PUSHES, &[]),
            Some(Stage::Deploy) => (DEPLOYS, &self.deploys),
            Some(Stage::Ship) => {
                return [Stage::Commit, Stage::Push, Stage::Deploy]
                    .map(|one| self.patterns(Some(one)))
                    .concat();
            }
            Some(Stage::Code | Stage::Stop) => return Vec::new(),
        };
        Command::all_in(known).chain(own.iter().cloned()).collect()
    }

    pub fn programs(&self, stage: Option<Stage>) -> Vec<String> {
        self.patterns(stage).iter().map(|pattern| pattern.program().into()).collect()
    }

    pub fn is_of(&self, stage: Option<Stage>, run: &Run) -> bool {
        let words = run.words();
        let is_idle = |(at, word): (usize, &&str)| {
            // A commit's message can be any word.
            (at == 0 || !words[at - 1].ends_with("-m"))
                && (listed(IDLE, word.split('=').next().unwrap_or(word))
                    && !word.ends_with("=none")
                    || listed(IDLE_AT_END, word) && at + 1 == words.len()
                    || *word == "-n" && run.program() == "make")
        };
        self.patterns(stage).iter().any(|pattern| pattern.matches(run))
            && !words.iter().enumerate().any(is_idle)
    }

    pub fn is_test(&self, run: &Run) -> bool {
        self.is_of(None, run)
    }
}
