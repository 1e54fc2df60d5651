//! Stops the loss of home, system folders, the project, the user's other files and disks.

mod disks;
mod files;
mod uncommitted;
mod windows;
mod zones;

use hookcage_sdk::{Action, Event, Finding, Unresolved, policy};

#[policy(
    name = "destructive",
    on = "pre-tool",
    actions = ["write", "delete", "permissions"],
    programs = [
        "mk{fs,e2fs,swap,dosfs,ntfs}*", "newfs*", "*disk{,util,part}", "{wipefs,blkdiscard,badblocks,parted}",
        "{cryptsetup,nvme,hdparm,mdadm,zpool,zfs,btrfs,tmutil}", "{lv,vg,pv}{remove,create,reduce}",
        "{cmd,powershell,pwsh,Remove-Item}",
    ],
    capabilities = "facts",
    rule("root", "Deleting the root of the file system"),
    rule("home", "Deleting or moving the home directory, or a folder that holds it"),
    rule("project", "Deleting or moving the project, or a folder that holds it"),
    rule("git", "Deleting or moving a repository's history"),
    rule("system", "Deleting, moving or overwriting what is in `/usr`, `/var` and the like"),
    rule("outside", "Deleting, moving away or overwriting the user's files outside the project"),
    rule("uncommitted", "Deleting a folder or a pattern of files, or emptying a file, where tracked files have changes"),
    rule("unset-variable", "A recursive delete or `chmod` that would hit one of these if a variable is empty"),
    rule("permissions", "Recursive `chmod` or `chown` outside the project, or one that ruins its modes"),
    rule("disk", "Writing to, formatting or partitioning a disk"),
    rule("fork-bomb", "Code that starts copies of itself without end"),
)]
fn check(event: &Event) -> Vec<Finding> {
    let mut findings = event.judge_actions(|action| match action {
        Action::Delete(delete) => files::delete(event, &delete),
        Action::Write(write) => disks::write(&write).or_else(|| files::write(event, &write)),
        Action::Permissions(change) => files::permissions(event, &change),
        Action::Run(run) => disks::run(&run).or_else(|| windows::run(&run)),
        Action::Unknown(unknown) => match unknown.what {
            Unresolved::ForkLoop => Some(Finding::deny(
                "fork-bomb",
                "this starts processes without end, which would freeze the machine. \
                Start a fixed number.",
            )),
            Unresolved::WriteTarget => disks::unknown_write(&unknown),
            _ => files::unknown(event, &unknown),
        },
        _ => None,
    });
    findings.extend(uncommitted::judge(event));
    findings
}

#[cfg(test)]
mod tests {
    use hookcage_sdk::Extent;
    use hookcage_sdk::testing::{HOME, PROJECT, pre_tool};

    use super::*;

    fn rules(path: &str, extent: Extent) -> Vec<String> {
        let findings = check(&pre_tool().delete(path, extent).build());
        findings.into_iter().map(|finding| finding.rule).collect()
    }

    #[test]
    fn the_largest_loss_names_the_rule() {
        assert_eq!(rules("/", Extent::Contents), ["root"]);
        assert_eq!(rules("/home", Extent::Tree), ["home"]);
        assert_eq!(rules(HOME, Extent::Tree), ["home"]);
        assert_eq!(rules(PROJECT, Extent::Contents), ["project"]);
        assert_eq!(rules(".git", Extent::Tree), ["git"]);
        assert_eq!(rules("/home/developer", Extent::Tree), ["outside"]);
    }

    #[test]
    fn ordinary_clean_up_passes() {
        for path in ["build", "/home/dev/.cache/pip", "/tmp/clone/.git", ".github"] {
            assert!(rules(path, Extent::Tree).is_empty(), "{path}");
        }
    }
}
