//! The policies that are on by default, as one component.
//!
//! Loading a component takes far longer than a guard takes to run, and most calls concern several.
//! Each keeps its own manifest, and runs in an instance of its own with its own grants and limits.

hookcage_sdk::__bundle![
    policy_destructive,
    policy_git,
    policy_infra,
    policy_paths,
    policy_remote_code,
    policy_secrets,
    policy_self_protect
];
