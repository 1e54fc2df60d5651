//! Writing to, formatting and partitioning disks.

use hookcage_sdk::{Finding, Run, Unknown, Write, listed, wildcard};

const RULE: &str = "disk";

/// The block devices of Linux and macOS, and the machine's memory.
const DEVICES: &str = "/dev/{sd,hd,vd,xvd,nvme,mmcblk,disk,rdisk,md,dm-,mapper/,mem,kmem,root,vg}*";

/// When a program destroys what is on a disk.
enum When {
    /// It is given a device, and none of these words.
    OnDevice { unless: &'static str },
    /// It is given one of these words, in any letter case.
    With(&'static str),
}

use When::*;

#[rustfmt::skip]
static PROGRAMS: [(&str, When); 14] = [
    ("{mkfs*,mke2fs,mkswap,mkdosfs,mkntfs,newfs*,pvcreate}", OnDevice { unless: "-n" }),
    ("{fdisk,sfdisk,gdisk,cfdisk}", OnDevice { unless: "-l --list -d --dump -s -J --json" }),
    ("blkdiscard", OnDevice { unless: "" }),
    ("sgdisk", With("-z --zap --zap-all -o --clear -d --delete -n --new")),
    ("wipefs", With("-a --all -af -fa -o --offset")),
    ("badblocks", With("-w -wsv -svw -ws -sw")),
    ("parted", With("mklabel mktable mkpart rm resizepart")),
    ("diskutil", With("erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletecontainer deletevolume")),
    ("cryptsetup", With("luksformat erase lukserase lukskillslot")),
    ("{nvme,hdparm,mdadm}", With("format sanitize --security-erase --security-erase-enhanced --zero-superblock --create")),
    ("{zpool,zfs}", With("destroy labelclear rollback")),
    ("{btrfs,tmutil}", With("delete")),
    ("{lv,vg,pv}remove", With("")),
    ("lvreduce", With("")),
];

fn is_in_dev(path: &str) -> bool {
    path.get(.."/dev/".len()).is_some_and(|start| start.eq_ignore_ascii_case("/dev/"))
}

fn is_disk(path: &str) -> bool {
    wildcard(DEVICES, &path.to_ascii_lowercase())
}

pub fn write(write: &Write) -> Option<Finding> {
    write.forms().any(|form| is_in_dev(form) && is_disk(form)).then(|| {
        Finding::deny(
            RULE,
            format!(
                "this would write straight over the disk {write}. Use \
            an image file, or ask the user to do it."
            ),
        )
    })
}

pub fn unknown_write(unknown: &Unknown) -> Option<Finding> {
    let text = unknown.text;
    (is_in_dev(text) && text["/dev/".len()..].starts_with('$') || is_disk(text)).then(|| {
        Finding::ask(RULE, format!("`{text}` may be a disk. Write the device's name out."))
    })
}

pub fn run(run: &Run) -> Option<Finding> {
    let (_, when) = PROGRAMS.iter().find(|(names, _)| wildcard(names, run.program()))?;
    let has = |list| run.args().iter().any(|word| listed(list, &word.text.to_ascii_lowercase()));
    let is_image =
        run.args().iter().any(|word| wildcard("{*.img,*.raw,*.iso,/dev/loop*}", &word.text));
    let destroys = match when {
        _ if run.program() == "zfs" && run.options("").has("-n") => false,
        _ if is_image || has("--help --dry-run --no-act --version") => false,
        OnDevice { unless } => {
            !has(unless) && run.args().iter().any(|word| !word.known || is_in_dev(&word.text))
        }
        With(words) => words.is_empty() || has(words),
    };
    let program = run.program();
    destroys.then(|| {
        Finding::deny(
            RULE,
            format!(
                "`{program}` would destroy what is on a \
        disk. Use an image file, or ask the user to run it."
            ),
        )
    })
}
