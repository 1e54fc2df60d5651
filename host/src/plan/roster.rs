//! Plans that many calls share. Making them changes nothing on disk.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, anyhow};

use super::{Built, Plan, State, Workshop};
use crate::sandbox::Sandbox;
use crate::site::{Site, Tier};

pub struct Roster {
    sandbox: Sandbox,
    /// It takes the place of the user's policies, and no others run.
    candidate: Option<Arc<Built>>,
    /// By the site's folder.
    made: Mutex<BTreeMap<PathBuf, Result<Arc<Built>, String>>>,
}

impl Roster {
    pub fn new(sandbox: Sandbox, candidate: Option<Built>) -> Self {
        Self { sandbox, candidate: candidate.map(Arc::new), made: Mutex::default() }
    }

    pub fn built(&self, site: &Site) -> Result<Arc<Built>> {
        if let Some(candidate) = &self.candidate {
            return Ok(if site.tier == Tier::User { candidate.clone() } else { Arc::default() });
        }
        let make = || Workshop::for_a_look(site, &self.sandbox)?.build();
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        let built = (made.entry(site.folder.clone()))
            .or_insert_with(|| make().map(Arc::new).map_err(|error| format!("{error:#}")));
        built.clone().map_err(|cause| anyhow!(cause))
    }

    pub fn plan(&self, site: &Site) -> Result<Plan> {
        self.built(site).map(|built| Plan(State::Built(built)))
    }
}
