//! Works out what a command is aimed at.

use hookcage_sdk::{Event, Run, file_name, listed};

use crate::Settings;
use crate::command::{Ambient, Command, Deed, Effect};
use crate::names::{self, fits, is_disposable, is_emulator, is_temporary, says, short};

/// Programs whose own arguments choose the target of the command that they start.
const WRAPPERS: &str = "kubectl oc heroku fly flyctl railway doppler dotenv dotenvx env-cmd op \
    aws-vault infisical chamber docker docker-compose podman gcloud kamal";
/// Options whose values are not the target.
const NOT_TARGETS: &str = "-m --message --description --comment --exclude --password --token \
    -U --user --username --account --from --from-* --source --source-* --nsFrom --tags --final-*";
/// Short options whose value may follow with no space, as in `-nprod`.
const ATTACHED: &str = "-a* -c* -d* -e* -f* -g* -h* -i* -l* -n* -r* -s* -D* -H* -P*";
/// Dumps and statements, which are named after where they came from.
const DUMPS: &str = "*.sql *.dump *.gz *.bak *.archive *.backup *.tar *.csv *.bson";
/// How many words of a wrapper are read.
const WRAPPER_WORDS: usize = 64;

/// What a command is aimed at.
#[derive(PartialEq)]
pub enum Target {
    /// Production, and how that is known.
    Production(String),
    /// Something that is made to be thrown away.
    Disposable,
    /// Anything else.
    Other,
}

/// What the earlier commands of a call have set up for the later ones.
pub struct Scope<'a> {
    pub event: &'a Event,
    pub settings: &'a Settings,
    wrapper: Option<Run<'a>>,
    selected: Vec<(&'static str, &'a str)>,
}

impl<'a> Scope<'a> {
    pub fn new(event: &'a Event, settings: &'a Settings) -> Self {
        Self { event, settings, wrapper: None, selected: Vec::new() }
    }

    /// Remembers what a command means for those after it.
    pub fn note(&mut self, command: &Command<'a>, deed: Option<&Deed<'a>>) {
        if listed(WRAPPERS, command.program) {
            self.wrapper = Some(command.run);
        }
        let (kind, name) = match deed {
            Some(Deed { effect: Effect::Select(kind), objects, .. }) => {
                let args = command.args();
                let named = args.value("--namespace --name -n --subscription -s --stack");
                (*kind, named.or(objects.first()).or(args.operands.last()).copied())
            }
            _ if listed("source .", command.program) => ("source", command.words.first().copied()),
            _ => {
                let git = command.run.git().filter(|git| !git.global.has("-C"));
                ("branch", git.and_then(|git| git.switches_to()))
            }
        };
        if let Some(name) = name {
            self.selected.retain(|(other, _)| *other != kind);
            self.selected.push((kind, name));
        }
    }

    /// The word by which a name means production.
    pub fn production(&self, name: &str) -> Option<String> {
        names::production(name, &self.settings.production)
    }

    /// What a deed is aimed at.
    pub fn target(&self, command: &Command<'a>, deed: &Deed<'a>) -> Target {
        let wrapper = self.wrapper_of(command);
        let mut names = match deed.ambient {
            Ambient::Machine => Vec::new(),
            _ => self.own_names(command, deed),
        };
        names.extend(command.run.host().map(|host| ("the host", host)));
        names.extend(wrapper.iter().flat_map(|wrapper| self.arguments(&wrapper.words)));

        let in_pod = wrapper.as_ref().filter(|wrapper| listed("kubectl oc", wrapper.program));
        let ambient = match deed.ambient {
            Ambient::Kube => self.kube(command),
            Ambient::Terraform => Vec::from_iter(self.workspace(command)),
            _ => in_pod.map(|wrapper| self.kube(wrapper)).unwrap_or_default(),
        };
        let mut places = ambient.iter().map(|(_, name)| name.as_str());
        let mut endpoints = names.iter().map(|(_, name)| *name).filter(|name| name.contains("://"));
        if places.next().is_some_and(is_emulator) || endpoints.any(is_emulator) {
            return Target::Disposable;
        }
        if let Some((kind, name)) = ambient.iter().find(|(_, name)| self.production(name).is_some())
        {
            return Target::Production(format!("the {kind} is `{}`", short(name)));
        }
        // Builds for staging set `NODE_ENV=production` too.
        let is_staged = |name| is_disposable(name) || says(name, "staging stage stg qa uat");
        let staged = names.iter().any(|(_, name)| is_staged(name));
        for (source, name) in &names {
            let is_mode = staged && (*source == "NODE_ENV" || name.contains("NODE_ENV="));
            if let Some(word) = self.production(name).filter(|_| !is_mode) {
                return Target::Production(format!("{} says `{word}`", short(source)));
            }
        }

        let is_data = matches!(deed.effect, Effect::Reset | Effect::Volumes);
        // An owner or a repository may well have `dev` or `ci` in its name.
        let is_spare = if listed("gh glab", command.program) {
            |name: &str| says(name, names::TEMPORARY)
        } else if is_data {
            is_temporary
        } else {
            is_disposable
        };
        // One spare object among several says nothing of the others.
        let is_list = deed.ambient == Ambient::Kube || deed.effect == Effect::Volumes;
        if is_list && !deed.objects.iter().all(|object| is_spare(object)) {
            names.retain(|(_, name)| !deed.objects.iter().take(WRAPPER_WORDS).any(|o| o == name));
        }
        // A target is not temporary because a dump or a config file is in such a folder.
        let is_database = |name| fits("*://* *.db *.sqlite* *.duckdb", name);
        names.retain(|&(source, name)| match deed.effect {
            _ if is_database(name) => true,
            Effect::Reset => source != "the folder" && !name.contains('/'),
            _ => !fits("/tmp/* /dev/*", name),
        });
        let names = names.iter().map(|(_, name)| *name).chain(ambient.iter().map(|(_, n)| &**n));
        if names.map(without_login).any(is_spare) { Target::Disposable } else { Target::Other }
    }

    /// A path without the project's or home's part, whose words say nothing of the target.
    pub fn relative<'p>(&self, text: &'p str) -> &'p str {
        let folders = self.event.project().into_iter().chain([self.event.home()]);
        let mut forms = folders.flat_map(|folder| folder.forms()).filter(|form| form.len() > 1);
        forms.find_map(|form| text.split_once(form)).map_or(text, |(_, rest)| rest)
    }

    /// The names in a command's arguments, variables and folder, each after where it is from.
    fn own_names(&self, command: &Command<'a>, deed: &Deed<'a>) -> Vec<(&'a str, &'a str)> {
        let run = command.run;
        let mut names = self.arguments(&command.words);
        if deed.effect == Effect::Upload {
            let is_source = |name: &str| name.contains(['/', '.']) && !name.starts_with('-');
            names.retain(|(_, name)| !is_source(name));
            names.extend(deed.objects.iter().map(|path| ("the destination", *path)));
        }
        if command.program.contains('.') || !run.folder().is_empty() {
            names.push(("the script's name", command.name()));
            names.extend(run.folder().rsplit('/').nth(1).map(|last| ("the folder", last)));
        }
        let is_target = |name: &&str| !says(name, "path home pwd password pgpassword token secret");
        let variables = run.environment().filter(|(name, _)| is_target(name));
        names.extend(variables.map(|(name, value)| (name, self.relative(value))));
        // Outside the project only the last name counts, since people keep their work in `~/dev`.
        let folder =
            run.directory().map(|path| self.event.in_project(path).unwrap_or(file_name(path)));
        names.extend(folder.map(|folder| ("the folder", folder)));
        names
            .extend(self.selection("source").map(|path| ("the sourced file", self.relative(path))));
        if let Ambient::Selected(kind) = deed.ambient {
            let overrides = "--project -P --stack -s --subscription --context -e --environment";
            let selected = self.selection(kind).filter(|_| !command.args().has_exactly(overrides));
            names.extend(selected.map(|name| ("an earlier command", name)));
        }
        names
    }

    /// The arguments that can name a target. Prose, statements and credentials cannot.
    fn arguments(&self, words: &[&'a str]) -> Vec<(&'a str, &'a str)> {
        let mut names = Vec::new();
        let mut previous = "";
        for word in words {
            let is_prose = word.contains(char::is_whitespace)
                && !word.starts_with("$(")
                && !word.split_whitespace().all(|part| part.contains('='));
            let option = word.split('=').next().unwrap_or(word);
            let is_value = !word.starts_with('-') && fits(NOT_TARGETS, previous);
            let is_dump = fits(DUMPS, word) && !word.contains("://");
            let is_off = word.ends_with("=false");
            if !(is_prose || is_value || is_dump || is_off || fits(NOT_TARGETS, option)) {
                let value = word.split_once('=').filter(|_| word.starts_with('-'));
                let attached = word.get(2..).filter(|_| word.len() > 2 && fits(ATTACHED, word));
                let name = value.map(|(_, value)| value).or(attached).unwrap_or(word);
                let name = if name == "true" { word } else { name };
                names.push(("an argument", self.relative(name)));
            }
            previous = if word.contains('=') { "" } else { word };
        }
        names
    }

    /// The wrapper that starts a command, with only the wrapper's own words.
    fn wrapper_of(&self, command: &Command<'a>) -> Option<Command<'a>> {
        let run = self.wrapper.filter(|run| run.program() != command.program)?;
        let mut words = Vec::from_iter(run.args().iter().take(WRAPPER_WORDS).map(|w| &*w.text));
        let program = command.run.name();
        let start = words.iter().rposition(|word| word.split([' ', '/']).any(|w| w == program))?;
        let last = command.words.last().unwrap_or(&program);
        let is_inner = command.run.host().is_some() || run.args().last()?.text.contains(last);
        words.truncate(start);
        is_inner.then_some(Command { run, program: run.program(), words })
    }

    /// What an earlier command chose as the target of this kind.
    pub fn selection(&self, kind: &str) -> Option<&'a str> {
        self.selected.iter().find(|(other, _)| *other == kind).map(|(_, name)| *name)
    }

    /// The kube context, and its namespace unless the command names one.
    fn kube(&self, command: &Command<'a>) -> Vec<(&'static str, String)> {
        let (run, args) = (command.run, command.args());
        let given = args.value("--context --kube-context").copied();
        let given = given.or(run.variable("HELM_KUBECONTEXT"));
        let (context, namespace) = match given.or(self.selection("context")) {
            Some(name) => (Some(name.into()), None),
            None if run.host().is_some() => (None, None),
            None => {
                let files = args.value("--kubeconfig").copied().or(run.variable("KUBECONFIG"));
                let located = files.map(|files| {
                    Vec::from_iter(files.split(':').filter_map(|file| run.locate(file))).join(":")
                });
                let current = self.event.facts().kube_context(located.as_deref());
                current.map_or((None, None), |current| (Some(current.name), current.namespace))
            }
        };
        let selected = self.selection("namespace").filter(|_| given.is_none());
        let namespace = selected.map(String::from).or(namespace);
        let namespace = namespace.filter(|_| !args.has_exactly("-n --namespace"));
        vec![
            ("kube context", context.unwrap_or_default()),
            ("namespace", namespace.unwrap_or_default()),
        ]
    }

    fn workspace(&self, command: &Command<'a>) -> Option<(&'static str, String)> {
        let run = command.run;
        let name = match run.variable("TF_WORKSPACE").or(self.selection("workspace")) {
            Some(name) => name.into(),
            None => {
                let folder = run.locate(command.args().value("-chdir").unwrap_or(&"."))?;
                self.event.facts().terraform_workspace(&folder)?
            }
        };
        Some(("Terraform workspace", name))
    }
}

/// An address without its user and password, so that `test:test@` or `dev@` does not count.
fn without_login(name: &str) -> &str {
    name.rsplit('@').next().unwrap_or(name)
}
