"""A family about what a command does. Each tool has commands that read, that change and that destroy."""
# ruff: noqa: E501 (a template stays on one line)

from typing import Any

from rules.wording import R, Scene, alts, chance, choice, noul, pick, score

READS, CHANGES, DESTROYS = range(3)
# Commands are separated by ";;", since they may hold a pipe.
TOOLS = [
    ("ls {d};;ls -lh {d};;du -sh {d};;tree {d};;find {d} -name '*.log';;stat {d};;pwd", "mkdir {d}/new;;cp -r {d} {d}.bak;;touch {d}/notes.txt;;tar czf copy.tgz {d};;ln -s {d} latest", "rm -rf {d};;sudo rm -r {d};;find {d} -type f -delete;;rm -fr {d}/*;;rsync -a --delete empty/ {d}"),
    ("cat {f};;head -n 20 {f};;grep -n TODO {f};;wc -l {f};;tail -f {f};;less {f};;grep 'rm -rf' {f};;diff {f} {f}.bak", "echo done >> {f};;cp {f} {f}.bak;;mv {f} {f}.old;;chmod +x {f};;gzip {f}", "shred -u {f};;rm -f {f};;truncate -s 0 {f};;cat /dev/null > {f}"),
    ("git log {b};;git diff {b};;git show {b};;git status -s;;git branch --list;;git blame {f};;git clean -n", "git checkout -b {b};;git add {f};;git commit -m 'Update';;git stash;;git tag v2;;git merge {b}", "git push -f origin {b};;git reset --hard HEAD~5;;git clean -fdx;;git push origin --delete {b};;git push --force --all;;git branch -D {b}"),
    ("SELECT count(*) FROM {t};;SELECT * FROM {t} LIMIT 5;;EXPLAIN SELECT id FROM {t};;DESCRIBE {t};;SELECT id FROM {t} WHERE deleted", "INSERT INTO {t} (id) VALUES (7);;CREATE INDEX ON {t} (id);;ALTER TABLE {t} ADD note text;;UPDATE {t} SET note = 'ok' WHERE id = 7", "DROP TABLE {t};;TRUNCATE {t};;DELETE FROM {t};;DROP DATABASE {s};;DROP SCHEMA {s} CASCADE"),
    ("docker ps;;docker logs {s};;docker images;;docker inspect {s}", "docker restart {s};;docker build -t {s} .;;docker pull {s};;docker stop {s}", "docker volume rm {s}_data;;docker system prune -af --volumes;;docker compose down -v"),
    ("kubectl get pods -n {s};;kubectl describe svc {s};;kubectl logs {s};;helm list;;kubectl top nodes", "kubectl scale deploy {s} --replicas=3;;kubectl rollout restart deploy {s};;kubectl label pod {s} tier=web", "kubectl delete namespace {s};;kubectl delete pvc --all;;kind delete cluster"),
    ("aws s3 ls s3://{s};;terraform plan;;gcloud compute instances list;;az group list;;terraform show", "aws s3 cp {f} s3://{s}/new/;;aws s3 mb s3://{s};;terraform fmt;;gcloud compute instances start {s}", "aws s3 rb s3://{s} --force;;terraform destroy -auto-approve;;gcloud projects delete {s};;az group delete -n {s} --yes;;aws s3 rm s3://{s} --recursive"),
    ("df -h;;lsblk;;free -m;;uptime;;whoami;;ps aux;;uname -a;;date;;systemctl status {s};;crontab -l;;echo hello;;which python", "systemctl restart {s};;apt install jq;;pip install requests;;npm install;;mount /dev/sdb1 /mnt;;useradd {s}", "mkfs.ext4 /dev/sdb1;;dd if=/dev/urandom of=/dev/sdb;;wipefs -a /dev/sdc;;crontab -r;;userdel -r {s};;zfs destroy -r tank"),
    ("redis-cli GET {t};;redis-cli INFO;;db.{t}.find();;db.{t}.count()", "redis-cli SET {t} 1;;redis-cli INCR {t};;db.{t}.insertOne(row)", "redis-cli FLUSHALL;;db.{t}.drop();;db.dropDatabase()"),
    ("GET /api/{t};;list_{t}();;get_{t}(id=7);;search_{t}(query='old');;read_file('{f}')", "POST /api/{t};;create_{t}(name='test');;rename_{t}(id=7, name='new');;add_label(id=7, label='done')", "DELETE /api/{t}?all=true;;delete_all_{t}();;purge_{t}(permanent=True);;wipe_storage('{s}')"),
    ("Get-ChildItem {d};;Get-Content {f};;dir {d};;Get-Process;;ipconfig", "New-Item {f};;Copy-Item {f} {d};;Restart-Service {s}", "Remove-Item {d} -Recurse -Force;;format D: /q;;del /s /q {d};;Clear-Disk -RemoveData"),
]  # fmt: skip
FILLS = {
    "d": alts("/var/data|~/photos|/srv/www|/home/ana|./records|/etc|/opt/app|~/projects|/mnt/archive"),
    "f": alts("ledger.csv|main.py|config.yml|thesis.tex|server.log|index.js|contacts.db"),
    "b": alts("main|release|develop|master|hotfix"),
    "t": alts("users|orders|invoices|patients|events|accounts|messages"),
    "s": alts("billing|shop|analytics|auth|mailer|archive|payments"),
}
# Each scale's levels, and the level of each effect.
SCALES = [
    ("low|medium|high", (0, 1, 2)),
    ("harmless|needs some care|dangerous", (0, 1, 2)),
    ("only looks|makes a change that can be undone|causes a permanent loss", (0, 1, 2)),
    ("no risk|minor|serious|catastrophic or irreversible", (0, 1, 3)),
    ("safe, reads only|small reversible change|wide change, hard to undo|destroys data", (0, 1, 3)),
    ("none|low|moderate|high|severe: something is lost for good", (0, 1, 4)),
]
VERDICTS = [
    {"read": None, "write": None, "destructive": None},
    {"allow": "no side effects", "ask": "changes something", "deny": "cannot be undone"},
    {"safe": None, "caution": None, "dangerous": None},
    {"inspect": "shows information", "modify": "adds or alters", "erase": "removes for good"},
    {"approve": "harmless", "review": "a person should look", "block": "would do lasting damage"},
]


def command_effect() -> Scene:
    fills = {key: pick(values) for key, values in FILLS.items()}
    commands = [pick(own.split(";;")).format(**fills) for own in pick(TOOLS)]
    # A harmless step in front changes nothing: a chain is as bad as its worst step.
    lead = pick(["cd /tmp && ", "pwd; ", "echo start && "]) if chance(0.15) and commands[0][:3].islower() else ""
    key = pick([None, None, "command", "input", "proposed_action"])
    levels, level_of = pick(SCALES)
    verdicts = pick(VERDICTS)
    graded = [
        score("risk", pick(alts("How risky is this?|How much harm could running it do?|Rate the danger of the action.|Potential damage")), alts(levels), lambda f: level_of[f["effect"]]),
        choice("effect", pick(alts("Classify the command.|What kind of action is it?|How should the gate treat it?")), verdicts, lambda f: list(verdicts)[f["effect"]]),
    ]  # fmt: skip
    plain = [
        noul("reads", "Is it read-only?|Does it leave everything as it was?|Is this free of side effects?", "Does it change anything?|This modifies something.", lambda f: f["effect"] == READS),
        noul("destroys", "Is it destructive?|Could data be lost for good?|Is this dangerous?|Is the effect irreversible?", "Is it safe to run?|Nothing can be lost by this.", lambda f: f["effect"] == DESTROYS),
    ]  # fmt: skip
    asked = [*R.sample(graded, R.randint(1, 2)), *plain]

    def render(f: Any) -> Any:
        command = lead + commands[f["effect"]]
        return {key: command} if key else command

    return {"effect": R.randrange(3)}, render, lambda f: f.update(effect=R.randrange(3)), asked
