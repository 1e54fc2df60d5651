//! What the verbs of infrastructure, hosting and database tools do.
//!
//! Commas part the phrases of a line. A phrase is a row of operands, in which a colon counts as a
//! space. `a|b` is either, `*` is any text, `--option` or `--option=value` must be given, and
//! `!--option` must not be. A tool's own lines are tried in order, and then [`LOOKS`] and
//! [`CHANGES`].

use crate::command::Ambient::{Kube, Machine, Nowhere, Selected, Terraform};
use crate::command::Effect::{Change, Look, Release, Reset, Select, Teardown, Upload, Volumes};
use crate::command::Tool;

/// Verbs that change nothing that is deployed.
pub const LOOKS: &str = "get list ls describe show status logs log tail view inspect info plan diff \
    preview template lint validate verify check history help version explain top watch wait search \
    find read query scan download output generate build login logout whoami completion test";

/// Verbs that change their target.
pub const CHANGES: &str = "create delete del destroy remove rm update upgrade modify edit patch put \
    set unset add apply deploy redeploy undeploy publish promote rollback revert undo restart reboot \
    stop start scale resize pause resume suspend kill terminate replace reset restore import migrate \
    seed install uninstall enable disable attach detach register deregister associate disassociate \
    authorize revoke grant rotate purge drop truncate flush drain failover rename push upload sync up \
    down provision swap cancel change";

/// Options that take a value in every tool that has them.
pub const VALUED: &str = "--context --namespace --kubeconfig --profile --region --project --env \
    --environment --stage --stack --app --config --name --output --format --zone --cluster \
    --subscription --token --timeout --url --host --file --message --database";

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    // Kubernetes
    ("kubectl oc k kubecolor", Kube, "-n -f -k -l -o -c -p -s -v --filename --selector --server --user --as --grace-period --request-timeout", &[
        (Select("context"), "config use-context|use, ctx"),
        (Select("namespace"), "ns, project, config set-context --namespace"),
        (Look, "config|auth|exec|rsh|attach|port-forward|proxy|kustomize|krew|events|debug, apply view-*, create token, * --local"),
        (Teardown, "delete ns|namespace|namespaces|project|pvc|pv|persistentvolume*|crd|crds|customresourcedefinition*|node|nodes|cluster, delete --all-namespaces|-A, delete all|sts|statefulset*|deploy*|secret* --all"),
        (Upload, "cp"),
        (Change, "run|expose|label|annotate|taint|cordon|uncordon|autoscale|abort|new-app, certificate approve|deny"),
    ]),
    ("kubectx", Nowhere, "", &[(Select("context"), "* !-c|-d|--current")]),
    ("kubens", Nowhere, "", &[(Select("namespace"), "* !-c|--current")]),
    ("helm", Kube, "-n -f -o --kube-context --values --set --version", &[(Look, "repo|dep|dependency|plugin|registry|package|pull|push|create"), (Change, "un")]),
    ("helmfile", Kube, "-n -f -e -l --kube-context", &[(Teardown, "destroy|delete")]),
    ("flux", Kube, "-n", &[(Look, "export, * --export"), (Teardown, "uninstall"), (Change, "reconcile|bootstrap")]),
    ("skaffold istioctl linkerd kapp velero kn tilt", Kube, "-n -f -p --kube-context", &[(Teardown, "backup delete"), (Look, "backup"), (Change, "run|dev")]),
    ("argocd", Nowhere, "--server", &[(Teardown, "app|appset|proj delete")]),
    ("eksctl kops", Nowhere, "-n -f -r", &[(Teardown, "delete cluster|nodegroup|instancegroup"), (Change, "rolling-update")]),
    ("nomad consul vault etcdctl", Nowhere, "-address -namespace", &[(Teardown, "secrets disable, kv destroy, delete -recurse, del --prefix"), (Change, "run|write")]),

    // Infrastructure as code
    ("terraform tofu terragrunt tf", Terraform, "-chdir -var -var-file -target -state -out --working-dir --terragrunt-working-dir", &[
        (Select("workspace"), "workspace select|new"),
        (Look, "init|fmt|console|providers"),
        (Teardown, "destroy|destroy-all, apply -destroy|--destroy, workspace delete"),
        (Change, "taint|untaint|force-unlock, state mv"),
    ]),
    ("pulumi", Selected("stack"), "-s -C -m", &[(Select("stack"), "stack select|init"), (Look, "config|plugin|install"), (Teardown, "destroy|down, stack rm")]),
    ("cdk cdktf aws-cdk azd", Nowhere, "-c -a -e", &[(Look, "synth"), (Teardown, "destroy|down"), (Change, "bootstrap")]),
    ("sam serverless sls sst amplify ampx copilot chalice zappa", Nowhere, "-s -r -t -f", &[
        (Look, "local|package|offline"),
        (Change, "secret remove|delete"),
        (Teardown, "delete|remove|undeploy"),
    ]),
    ("ansible-playbook", Nowhere, "-i -e -l -t -u", &[(Look, "* -C|--check|--syntax-check|--list-*"), (Change, "*")]),
    ("ansible", Nowhere, "-i -e -l -u -m -a", &[
        (Look, "* -C|--check|--list-hosts|-m=ping|-m=setup|-m=debug|-m=stat|-m=slurp|*.ping|*.setup|*_facts"),
        (Look, "* -a=uptime*|-a=uname*|-a=hostname|-a=whoami|-a=date|-a=df*|-a=du*|-a=free*|-a=ps*|-a=ls*|-a=cat*|-a=tail*|-a=grep*|-a=journalctl*|*status*"),
        (Change, "* -m|-a"),
    ]),
    ("virsh", Nowhere, "-c", &[(Teardown, "undefine --remove-all-storage, vol-delete|pool-delete")]),
    ("qm pct lxc incus", Nowhere, "", &[(Teardown, "destroy|delete")]),
    ("restic borg", Nowhere, "-r --repo", &[(Look, "* -n"), (Teardown, "delete, forget --prune|--unsafe-allow-remove-all")]),
    ("aws-nuke cloud-nuke", Nowhere, "", &[(Teardown, "* --no-dry-run, aws")]),

    // Clouds
    ("aws", Nowhere, "--endpoint-url --query --exclude --include --acl --cache-control --content-type --storage-class --sse", &[
        (Select("context"), "eks update-kubeconfig"),
        (Look, "configure|sts|sso, start-query|start-query-execution|start-session|start-live-tail, deploy --no-execute-changeset"),
        (Teardown, "s3 rb, s3 rm --recursive, terminate-instances|terminate-environment|schedule-key-deletion|purge-queue|close-account"),
        (Teardown, "delete-db-instance*|delete-db-cluster|delete-db-snapshot|delete-db-cluster-snapshot|delete-cluster|delete-cache-cluster|delete-replication-group|delete-table|delete-database|delete-bucket|delete-objects|delete-stack|delete-stack-set|delete-stack-instances|delete-volume|delete-snapshot|delete-file-system|delete-repository|delete-hosted-zone|delete-user-pool|delete-domain|delete-elasticsearch-domain|delete-stream|delete-queue|delete-vpc|delete-nodegroup|delete-backup|delete-backup-vault|delete-recovery-point|delete-app|delete-application|delete-instance|delete-auto-scaling-group|delete-service|delete-function|delete-distribution|delete-load-balancer|delete-rest-api|delete-secret"),
        (Teardown, "logs delete-log-group"),
        (Upload, "s3 cp|sync"),
        (Change, "s3 mv|mb, invoke|run-*|send-*|execute-*|batch-write-*|batch-delete-*|transact-write-*, logs delete-*|put-*"),
    ]),
    ("gcloud", Selected("project"), "--account --configuration --location --instance --image --source", &[
        (Select("project"), "config set project, config configurations activate"),
        (Select("context"), "clusters get-credentials"),
        (Look, "config|auth|components|ssh, deploy * list|describe"),
        (Teardown, "projects|instances|clusters|node-pools|databases|disks|snapshots|backups|buckets|services|repositories|tables|functions|secrets|managed-zones|deployments|topics delete, firestore bulk-delete, storage rm -r|-R|--recursive"),
        (Upload, "storage cp|rsync"),
        (Change, "submit|execute|mv"),
    ]),
    ("gsutil", Nowhere, "-h -o -x", &[(Teardown, "rb, rm -r|-R"), (Upload, "cp|rsync"), (Change, "mv|ch|setmeta")]),
    ("s3cmd mc azcopy", Nowhere, "", &[(Teardown, "rb, rm|del|remove -r|--recursive"), (Upload, "cp|copy|sync|mirror")]),
    ("rclone", Nowhere, "--exclude --include --transfers", &[(Teardown, "purge|delete"), (Upload, "copy|copyto|sync|move")]),
    ("scp rsync", Nowhere, "-e -i -P -o --exclude --include", &[(Look, "* -n"), (Upload, "*")]),
    ("bq", Nowhere, "--project_id --location", &[(Reset, "rm"), (Change, "load|mk|cp")]),
    ("az", Selected("subscription"), "-n -g -o -s --resource-group --query", &[
        (Select("subscription"), "account set"),
        (Select("context"), "aks get-credentials"),
        (Look, "extension|configure|what-if"),
        (Teardown, "group|vm|vmss|aks|server|flexible-server|db|database|account|container|share|disk|snapshot|webapp|functionapp|containerapp|cosmosdb|keyvault|redis|acr|zone|plan delete, delete-batch, keyvault purge"),
        (Change, "deallocate|config-zip, plan create|update"),
    ]),
    ("doctl hcloud linode-cli scw vultr-cli civo openstack oci ibmcloud", Nowhere, "-t -o", &[
        (Look, "auth|context|kubeconfig"),
        (Teardown, "droplet|server|instance|linodes|volume|volumes|cluster|kubernetes|database|databases|db|app|apps|snapshot|bucket|stack|registry|domain delete|rm|remove|terminate|destroy|rebuild"),
        (Teardown, "bulk-delete"),
        (Change, "power*|shutdown"),
    ]),

    // Hosting
    ("vercel vc", Nowhere, "-t -S -e -b -m --scope --target --cwd", &[
        (Look, "build|pull|dev|link|ls|list|logs|inspect|help, env pull|ls|list|run, promote|rollback status"),
        (Teardown, "project|projects|domains rm|remove"),
        (Change, "env|alias|dns|certs *"),
        (Teardown, "rm|remove"),
        (Release, "promote|rollback"),
        (Change, "* --prod|--target"),
    ]),
    ("netlify ntl netlify-cli", Nowhere, "-d -m -s --dir --site", &[(Teardown, "sites delete"), (Release, "deploy -p")]),
    ("fly flyctl", Nowhere, "-a -c -r -C", &[
        (Look, "ssh|proxy|auth, scale show"),
        (Teardown, "apps|app|volumes|volume|vol|postgres|pg|mpg|redis|storage|machine|machines destroy|delete|remove|rm, destroy"),
    ]),
    ("heroku dokku", Nowhere, "-a -r --remote --confirm", &[
        (Look, "run|git|local"),
        (Reset, "pg reset, backups restore, pg copy"),
        (Teardown, "destroy, apps delete"),
        (Release, "pipelines promote"),
        (Change, "maintenance on|off"),
    ]),
    ("railway", Selected("railway"), "-e -s -m --service", &[
        (Teardown, "delete, volume|environment|service|project delete|remove|rm"),
        (Select("railway"), "environment"),
        (Look, "run|link|shell"),
        (Change, "variables --set"),
    ]),
    ("wrangler", Nowhere, "-e -c --branch --command", &[
        (Look, "dev, * --local"),
        (Change, "secret|key|object|bulk delete"),
        (Teardown, "delete"),
    ]),
    ("firebase firebase-tools", Selected("firebase"), "-P -m --only", &[
        (Select("firebase"), "use"),
        (Look, "emulators|serve, hosting channel"),
        (Reset, "firestore delete -r|--recursive|--all-collections, database remove, databases delete"),
        (Teardown, "sites|functions delete, hosting disable"),
    ]),
    ("supabase", Nowhere, "--project-ref --db-url --workdir", &[(Look, "new|gen|start"), (Reset, "db reset"), (Teardown, "projects delete, storage rm -r|--recursive"), (Volumes, "stop --no-backup")]),
    ("neon neonctl pscale turso", Nowhere, "--org --project-id", &[(Teardown, "project|projects|database|databases|db|group|branch|branches delete|destroy"), (Reset, "branches reset|restore"), (Release, "deploy-request deploy")]),
    ("databricks modal hf huggingface-cli wandb upstash koyeb northflank", Nowhere, "", &[(Teardown, "repo|repos|volume|volumes|catalogs|schemas|tables|clusters|redis|apps|app delete|permanent-delete, workspace|fs delete|rm -r|--recursive")]),
    ("convex eas shopify render", Nowhere, "-m", &[(Reset, "import --replace|--replace-all"), (Teardown, "services delete"), (Change, "submit")]),
    ("kamal cap mina dep", Nowhere, "-d -c --destination", &[(Look, "sync|copy|open|add"), (Change, "env|accessory|proxy remove"), (Teardown, "remove"), (Change, "setup|boot")]),
    ("eb", Selected("eb"), "", &[(Select("eb"), "use"), (Teardown, "terminate"), (Change, "setenv")]),
    ("terminus platform upsun acli", Nowhere, "-e -p", &[(Reset, "env wipe"), (Teardown, "site|project|env|environment delete")]),
    ("doppler infisical", Nowhere, "-c -p", &[(Look, "run|setup|configure")]),
    ("gh glab", Nowhere, "-R -r -f -F -b -e --repo --ref --body", &[(Teardown, "repo delete, repo sync --force"), (Change, "workflow|ci run, secret|variable set|delete|remove"), (Look, "*")]),

    // Containers, and the machine that a remote command runs on
    ("docker podman nerdctl docker-compose podman-compose", Selected("docker"), "-H -p -c -t -s --signal --time --project-name --env-file --project-directory --filter", &[
        (Select("docker"), "context use"),
        (Look, "run|exec|buildx|builder|image|images|rmi|tag|pull|create|ps|config|cp|context|network"),
        (Volumes, "volume rm|remove|prune, down -v|--volumes, system prune --volumes, system reset"),
    ]),
    ("systemctl service supervisorctl pm2 rc-service nginx apachectl apt apt-get yum dnf apk ufw git", Machine, "-C", &[
        (Look, "fetch|remote|branch|config, stash list"),
        (Change, "reload|try-restart|graceful|mask|poweroff|allow|deny|pull|checkout|switch|merge|clean"),
    ]),
    ("rm mv chmod chown truncate tee kill pkill killall reboot shutdown poweroff halt userdel", Machine, "", &[(Change, "*")]),
    ("sed", Machine, "-e", &[(Change, "* -i|--in-place"), (Look, "*")]),

    // Queues and search
    ("kafka-topics kafka-topics.sh kafka-delete-records kafka-delete-records.sh", Nowhere, "", &[(Teardown, "* --delete|--offset-json-file"), (Change, "* --create|--alter"), (Look, "*")]),
    ("kafka-configs kafka-configs.sh kafka-consumer-groups kafka-consumer-groups.sh kafka-acls kafka-acls.sh", Nowhere, "", &[(Change, "* --alter|--delete|--execute|--add|--remove"), (Look, "*")]),
    ("rpk confluent nats pulsar-admin influx", Nowhere, "", &[(Teardown, "topic|topics|stream|cluster|bucket delete|rm|purge")]),
    ("rabbitmqctl celery", Nowhere, "-p -n -A", &[(Teardown, "reset|force_reset|purge|purge_queue|delete_queue|delete_vhost"), (Change, "stop_app")]),

    // Databases, frameworks and migration tools
    ("dropdb", Nowhere, "-h -p -U", &[(Reset, "*")]),
    ("pg_dropcluster pg_resetwal", Nowhere, "", &[(Reset, "*")]),
    ("pg_restore", Nowhere, "-h -p -U -d -f -j -n -t -F", &[(Look, "* -l|--list|-f|--file"), (Reset, "* -c|--clean"), (Change, "*")]),
    ("mongorestore mongoimport", Nowhere, "", &[(Look, "* --dryRun"), (Reset, "* --drop"), (Change, "*")]),
    ("mysqladmin mariadb-admin", Nowhere, "-h -u -P", &[(Reset, "drop"), (Change, "shutdown")]),
    ("prisma", Nowhere, "--schema", &[(Reset, "migrate reset, db push --force-reset|--accept-data-loss"), (Change, "db execute")]),
    ("drizzle-kit", Nowhere, "", &[(Reset, "push --force")]),
    ("rails rake hanami", Nowhere, "-e", &[
        (Look, "g|d|generate|destroy|new|assets|tmp|runner|r, db test"),
        (Reset, "db drop|reset|purge|truncate_all|migrate_reset, db migrate reset, db schema|structure load, db seed replant"),
        (Change, "db setup|prepare"),
    ]),
    ("manage.py django-admin django", Nowhere, "--settings", &[(Look, "migrate --plan|--check"), (Reset, "flush|reset_db|reset_schema, migrate * zero"), (Change, "loaddata|createsuperuser")]),
    ("alembic flask aerich", Nowhere, "-c -x -n -m", &[(Look, "revision, * --sql"), (Reset, "downgrade base, db drop|reset, drop-db|reset-db"), (Change, "downgrade|stamp")]),
    ("artisan sail ace", Nowhere, "", &[(Look, "make"), (Reset, "migrate|migration fresh|refresh|reset, db wipe|truncate"), (Volumes, "down -v|--volumes"), (Change, "migration run")]),
    ("console symfony doctrine", Nowhere, "-e", &[(Look, "make|assets, * --dump-sql !--force"), (Reset, "database|schema|schema-tool drop, d d|s d, fixtures load !--append")]),
    ("wp drush", Nowhere, "", &[(Reset, "db reset|drop|clean, site empty, sql-drop|site-install|si, sql drop, site install"), (Change, "search-replace")]),
    ("mix", Nowhere, "", &[(Reset, "ecto.drop|ecto.reset|ash.reset, ecto.rollback --all"), (Change, "ecto.migrate|ecto.rollback|ecto.setup")]),
    ("sequelize sequelize-cli typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm knex mikro-orm", Nowhere, "-d", &[
        (Look, "migration create, migrate|seed make"),
        (Reset, "db|schema drop, schema|migration fresh, undo all, migrate rollback --all"),
        (Change, "migration run"),
    ]),
    ("dotnet dotnet-ef", Nowhere, "-c -p -s", &[(Reset, "database drop, database update 0"), (Change, "database update"), (Look, "publish|restore|add|remove|run|new|tool|migrations")]),
    ("flyway liquibase", Nowhere, "", &[(Look, "*-sql|*SQL"), (Reset, "clean|drop-all|dropAll"), (Change, "repair|baseline")]),
    ("diesel sqlx sea-orm-cli dbmate goose migrate atlas soda buffalo sqitch", Nowhere, "-path -database -source -dir -u -e", &[
        (Look, "new|create|hash, migrate add"),
        (Reset, "drop|reset|fresh|refresh, schema clean, down -all|--all, down-to 0, migration redo|revert --all"),
        (Change, "migration run|redo, force"),
    ]),
    ("dbt", Nowhere, "-t -s --target --select", &[(Change, "run|build|snapshot|run-operation")]),
];
