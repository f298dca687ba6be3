PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE whodid_migration (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO whodid_migration VALUES(1,0,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(2,1,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(3,2,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(4,3,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(5,4,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(6,5,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(7,6,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(8,7,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(9,8,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(10,9,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(11,10,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(12,11,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(13,12,1,'2027-01-04 18:43:40');
INSERT INTO whodid_migration VALUES(14,13,1,'2027-01-04 18:43:40');
CREATE TABLE state (
  changes          BIGINT NOT NULL, -- raised by every write that the resolver must see
  resolved         BIGINT NOT NULL,
  decided          BIGINT NOT NULL, -- the last decision that it saw
  resolver_version TEXT NOT NULL,
  user_rules       TEXT NOT NULL
);
INSERT INTO state VALUES(19,19,20,'2.1/64f6da5d3b64a803',replace('bot login glaze-bot\n','\n',char(10)));
CREATE TABLE source (
  id          INTEGER PRIMARY KEY,
  kind        TEXT NOT NULL,
  location    TEXT NOT NULL,
  host        TEXT NOT NULL,
  scope       TEXT NOT NULL, -- its record.Scope
  connection  TEXT NOT NULL, -- the same for all sources of one kind and host
  project     TEXT NOT NULL,
  options     TEXT NOT NULL,
  cursor      TEXT NOT NULL DEFAULT '',
  disabled    INTEGER NOT NULL DEFAULT 0,
  revision    BIGINT NOT NULL DEFAULT 0, -- raised whenever its facts, or which of them count, change
  last_run_at BIGINT NOT NULL DEFAULT 0,
  last_error  TEXT NOT NULL DEFAULT '',
  notes       TEXT NOT NULL DEFAULT '',
  UNIQUE (location, kind)
);
INSERT INTO source VALUES(1,'git','/kiln/oven','','','','kiln','{}','{"tips":["5f5fc48466e00ed594948f0693375738cbac70ee"],"shallow":0,"mailmap":5253991561735220882}',0,2,1799088220,'','');
INSERT INTO source VALUES(2,'mail','/kiln/dev.mbox','','','','kiln','{}','{"volumes":{"":{"resume":{"offset":240,"sum":1664130137},"count":2,"version":"491 1799088220169386688"}}}',0,2,1799088220,'','');
INSERT INTO source VALUES(3,'jira','/kiln/server.json','old.kiln.example','','old.kiln.example','kiln','{}','362 bytes at 1799088220169479085',0,2,1799088220,'','');
INSERT INTO source VALUES(4,'jira','/kiln/cloud.json','kiln.atlassian.net','','kiln.atlassian.net','kiln','{}','219 bytes at 1799088220169499957',0,2,1799088220,'','');
INSERT INTO source VALUES(5,'git','http://127.0.0.1:39915/kiln/oven','','','','kiln','{"forge":"gitlab"}','{"tips":["5f5fc48466e00ed594948f0693375738cbac70ee"],"shallow":0,"mailmap":0}',0,2,1799088220,'','');
INSERT INTO source VALUES(6,'gitlab','http://127.0.0.1:39915/kiln/oven','127.0.0.1:39915','','127.0.0.1:39915','kiln','{"forge":"gitlab"}','{"id":"5","token":true,"lists":{"child pipelines":"2024-03-01T09:21:00.001Z","deployments":"2024-03-01T09:32:00.001Z","issues":"2024-03-01T09:02:00.001Z","merge requests":"2024-03-01T09:11:00.001Z","pipelines":"2024-03-01T09:20:00.001Z"}}',0,6,1799088220,'','');
INSERT INTO source VALUES(7,'mail','/kiln/fern.eml','','','','fern','{}','{"loose":{"at":"2027-01-04T18:43:40.642831585Z","sum":5822715169994278685}}',0,2,1799088220,'','');
INSERT INTO source VALUES(8,'mailmap','/kiln/names.mailmap','','','','default','','',0,1,1799088220,'','');
CREATE TABLE account (
  id           INTEGER PRIMARY KEY,
  uuid         TEXT NOT NULL UNIQUE,
  public_id    TEXT NOT NULL,
  system       TEXT NOT NULL,
  host         TEXT NOT NULL,
  key          TEXT NOT NULL, -- empty for a signature that name and email spell exactly
  name         TEXT NOT NULL,
  email        TEXT NOT NULL,
  folded_name  TEXT NOT NULL,
  address      TEXT NOT NULL, -- the folded email
  noreply_id   BIGINT,             -- the forge account that its address names
  login        TEXT NOT NULL DEFAULT '',
  type         TEXT NOT NULL DEFAULT '',
  node_id      TEXT NOT NULL DEFAULT '',
  avatar_url   TEXT NOT NULL DEFAULT '',
  organization TEXT NOT NULL DEFAULT '',
  location     TEXT NOT NULL DEFAULT '',
  created_at   BIGINT NOT NULL DEFAULT 0,
  kept         INTEGER NOT NULL DEFAULT 0, -- an import wants it, though no source may have seen it
  stale        INTEGER NOT NULL DEFAULT 0  -- its tallies must be counted again
);
INSERT INTO account VALUES(1,'b7f524d4-1aa4-5d9e-b79e-ff81db37d924','git:Signature:b7f524d4-1aa4-5d9e-b79e-ff81db37d924','git','','','erased-9e1cb00665-479bf7f2','006ce6ffeec1822f@erased.invalid','erased-9e1cb00665-479bf7f2','006ce6ffeec1822f@erased.invalid',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(2,'c89a5a45-e1dd-504e-b477-3683bdbdcafb','git:Signature:c89a5a45-e1dd-504e-b477-3683bdbdcafb','git','','','Release Helper','helper@kiln.example','release helper','helper@kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(3,'867502a7-7e92-5027-8562-5ede70a418a9','git:Signature:867502a7-7e92-5027-8562-5ede70a418a9','git','','','René Roy','desk@kiln.example','rene roy','desk@kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(4,'faf92ffe-257f-5715-8b21-6a991ffa2e26','git:Signature:faf92ffe-257f-5715-8b21-6a991ffa2e26','git','','','Ida Frost','frost@clay.example','ida frost','frost@clay.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(5,'8e9bb320-76a7-585c-b4e1-bc1ee44ea989','git:Signature:8e9bb320-76a7-585c-b4e1-bc1ee44ea989','git','','','Snow','snow@club.example','snow','snow@club.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(6,'d6a0605a-3074-59d2-b0c7-ce7a4114df96','git:Signature:d6a0605a-3074-59d2-b0c7-ce7a4114df96','git','','','Ida Frost','ida@kiln.example','ida frost','ida@kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(7,'7ba8219d-752e-5172-8a0e-94aa63cfd72d','git:Signature:7ba8219d-752e-5172-8a0e-94aa63cfd72d','git','','','Sam Smith','sam@fern.example','sam smith','sam@fern.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(8,'7b30b606-2bf0-507e-9531-f7d18cd5a37d','git:Signature:7b30b606-2bf0-507e-9531-f7d18cd5a37d','git','','','Sam Smith','sam@kiln.example','sam smith','sam@kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(9,'e38ffa6f-bb26-57df-a2fe-a12f04dfe664','git:Signature:e38ffa6f-bb26-57df-a2fe-a12f04dfe664','git','','','Tove Carr','carr@fern.example','tove carr','carr@fern.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(10,'e49b3b60-d3cc-5f9f-933f-ca3f7cf3f70c','git:Signature:e49b3b60-d3cc-5f9f-933f-ca3f7cf3f70c','git','','','Ann Kerr','kerr@kiln.example','ann kerr','kerr@kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(11,'014b4b6f-d8ac-5e0e-bffd-b1b6e10f36b8','git:Signature:014b4b6f-d8ac-5e0e-bffd-b1b6e10f36b8','git','','','Bo Hale','bo@kiln.example','bo hale','bo@kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(12,'5673946b-5344-5ba6-b779-2e6bcdc5718f','git:Signature:5673946b-5344-5ba6-b779-2e6bcdc5718f','git','','','mira','mira@home.example','mira','mira@home.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(13,'568b1122-2ba0-5d15-995e-2e0c2db86438','git:Signature:568b1122-2ba0-5d15-995e-2e0c2db86438','git','','','M. Holt','7+mholt@users.noreply.github.com','m. holt','7+mholt@users.noreply.github.com',17,'','','','','','',0,0,0);
INSERT INTO account VALUES(14,'4c6bff76-9ad1-5339-83ef-8f2f81979e94','git:Signature:4c6bff76-9ad1-5339-83ef-8f2f81979e94','git','','','Mira Holt','mira@kiln.example','mira holt','mira@kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(15,'3132286d-41f7-57fd-b1bf-008a06cf713a','git:Signature:3132286d-41f7-57fd-b1bf-008a06cf713a','git','','','Eli Ward','eli@kiln.example','eli ward','eli@kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(16,'21c3eeaf-278b-5996-9d90-6e437ccb5996','git:Signature:21c3eeaf-278b-5996-9d90-6e437ccb5996','git','','"Odd \xff\x00odd@kiln.example"','Odd �','odd@kiln.example','odd �','odd@kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(17,'01000000-0700-0000-0000-000000000000','github:GithubAccount:1:7','github','github.com','7','','','','',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(18,'57e2a165-e9ac-519f-ac65-ed2820e48f23','mail:Sender:57e2a165-e9ac-519f-ac65-ed2820e48f23','mail','','','Mira Holt (Jira)','jira@old.kiln.example','mira holt (jira)','jira@old.kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(19,'22111ea9-fede-57b5-bf3c-a95ee97b8980','mail:Sender:22111ea9-fede-57b5-bf3c-a95ee97b8980','mail','','','Mira Holt','','mira holt','',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(20,'266a7255-1c16-5104-9139-bb49b47e2003','mail:Sender:266a7255-1c16-5104-9139-bb49b47e2003','mail','','','Bo Hale','bo@kiln.example','bo hale','bo@kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(21,'b3de708a-a02b-5bde-84ab-f4e47a4508a2','jira:JiraAccount:old.kiln.example:mholt','jira','old.kiln.example','mholt','Mira Holt','','mira holt','',NULL,'mholt','','','','','',0,0,0);
INSERT INTO account VALUES(22,'c5bcf4dd-4221-56d9-8638-40bf25605255','jira:JiraAccount:old.kiln.example:bhale','jira','old.kiln.example','bhale','Bo Hale','','bo hale','',NULL,'bhale','','','','','',0,0,0);
INSERT INTO account VALUES(23,'3b052e29-c91f-5409-adb2-658ce9edb378','jira:JiraAccount:kiln.atlassian.net:557058:aa','jira','kiln.atlassian.net','557058:aa','Mimi','','mimi','',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(24,'b3fbce84-a72b-5343-838c-a69ed0f8028c','gitlab:GitlabAccount:127.0.0.1:39915:1','gitlab','127.0.0.1:39915','1','Eli Ward','eli@kiln.example','eli ward','eli@kiln.example',NULL,'eli','User','','','Kiln','',0,0,0);
INSERT INTO account VALUES(25,'0a041588-cf99-5dd5-8866-3f07f47e0cc4','gitlab:GitlabAccount:127.0.0.1:39915:2','gitlab','127.0.0.1:39915','2','Fay Nunn','','fay nunn','',NULL,'fay','User','','','','',0,0,0);
INSERT INTO account VALUES(26,'936429dd-9e89-5524-a326-e2eff1d53dee','gitlab:GitlabAccount:127.0.0.1:39915:3','gitlab','127.0.0.1:39915','3','Gus Roth','','gus roth','',NULL,'gus','','','','','',0,0,0);
INSERT INTO account VALUES(27,'40058ba3-1390-511f-95d2-54104028b7a5','gitlab:GitlabAccount:127.0.0.1:39915:deleted','gitlab','127.0.0.1:39915','deleted','','','','',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(28,'eb7abd52-d36f-5b26-8126-793711fb3c57','gitlab:GitlabAccount:127.0.0.1:39915:4','gitlab','127.0.0.1:39915','4','','','','',NULL,'shipper','Bot','','','','',0,0,0);
INSERT INTO account VALUES(29,'748613fa-f3e3-5c82-9f39-214038c93aac','mail:Sender:748613fa-f3e3-5c82-9f39-214038c93aac','mail','','','Mira Holt','m.h@fern.example','mira holt','m.h@fern.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(30,'19da3c51-95d6-52ce-82f3-7715064c82cf','roster:User:U1','roster','','U1','Bo Hale','bo@kiln.example','bo hale','bo@kiln.example',NULL,'','','','','','',0,1,0);
INSERT INTO account VALUES(31,'7c26fd10-cdce-5d18-bd8e-c4e5366977d5','roster:User:U2','roster','','U2','Nia Cole','nia@kiln.example','nia cole','nia@kiln.example',NULL,'','','','','','',0,0,0);
INSERT INTO account VALUES(32,'2714a7d8-2375-58c5-9243-8f2e5fae531f','tapd:TapdAccount:1:7','devlake','','tapd:TapdAccount:1:7','Bo Hale','hale@club.example','bo hale','hale@club.example',NULL,'bo','','','','','',0,1,0);
INSERT INTO account VALUES(33,'35689ff3-8633-57c8-aa49-51e449a0fc82','sortinghat:Identity:a1','sortinghat','','a1','Ida Frost','ida@kiln.example','ida frost','ida@kiln.example',NULL,'','','','','','',0,1,0);
INSERT INTO account VALUES(34,'77fd238c-5883-545f-a6a2-a44f8d140ade','sortinghat:Identity:a2','sortinghat','','a2','Snow','snow@club.example','snow','snow@club.example',NULL,'','','','','','',0,1,0);
INSERT INTO account VALUES(35,'a57f2188-558e-532b-bd43-913e4a3c83cb','sortinghat:Identity:b1','sortinghat','','b1','','','','',NULL,'','','','','','',0,0,0);
CREATE TABLE sighting (
  account_id BIGINT NOT NULL,
  field      TEXT NOT NULL,
  value      TEXT NOT NULL,
  folded     TEXT NOT NULL,
  first_seen BIGINT NOT NULL,
  last_seen  BIGINT NOT NULL
);
INSERT INTO sighting VALUES(21,'name','Mira Holt','mira holt',0,0);
INSERT INTO sighting VALUES(21,'login','mholt','mholt',0,0);
INSERT INTO sighting VALUES(22,'name','Bo Hale','bo hale',0,0);
INSERT INTO sighting VALUES(22,'login','bhale','bhale',0,0);
INSERT INTO sighting VALUES(23,'name','Mimi','mimi',0,0);
INSERT INTO sighting VALUES(24,'name','Eli Ward','eli ward',1799088220,1799088220);
INSERT INTO sighting VALUES(24,'email','eli@kiln.example','eli@kiln.example',1799088220,1799088220);
INSERT INTO sighting VALUES(24,'login','eli','eli',1799088220,1799088220);
INSERT INTO sighting VALUES(24,'type','User','user',1799088220,1799088220);
INSERT INTO sighting VALUES(24,'organization','Kiln','kiln',1799088220,1799088220);
INSERT INTO sighting VALUES(25,'name','Fay Nunn','fay nunn',1799088220,1799088220);
INSERT INTO sighting VALUES(25,'login','fay','fay',1799088220,1799088220);
INSERT INTO sighting VALUES(25,'type','User','user',1799088220,1799088220);
INSERT INTO sighting VALUES(26,'name','Gus Roth','gus roth',1799088220,1799088220);
INSERT INTO sighting VALUES(26,'login','gus','gus',1799088220,1799088220);
INSERT INTO sighting VALUES(28,'login','shipper','shipper',1799088220,1799088220);
INSERT INTO sighting VALUES(28,'type','Bot','bot',1799088220,1799088220);
CREATE TABLE fact (
  id         INTEGER PRIMARY KEY,
  source_id  BIGINT NOT NULL,
  counted    INTEGER NOT NULL,
  withdrawn  INTEGER NOT NULL DEFAULT 0,
  kind       TEXT NOT NULL,
  ref        TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  title      TEXT NOT NULL,
  url        TEXT NOT NULL,
  body       TEXT NOT NULL
, borrows_author INTEGER NOT NULL DEFAULT 0);
INSERT INTO fact VALUES(1,1,1,0,'commit','5f5fc48466e00ed594948f0693375738cbac70ee',1577890800,1577890800,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(2,1,1,0,'commit','3c841727a47bc6a0322f8164ed1a8f936fc4827b',1577887200,1577887200,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(3,1,1,0,'commit','e42a748a694c3f99783ce585d0c94e6b4f762151',1577883600,1577883600,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(4,1,1,0,'commit','af6fe741713320b83193456fab105b8febae43cd',1577880000,1577880000,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(5,1,1,0,'commit','ac9e77cac4bb5a658abfa752dbe1988b594c2149',1577876400,1577876400,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(6,1,1,0,'commit','0757a9a6e79b440fdfbabb5909c40d3306a6f8d5',1577872800,1577872800,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(7,1,1,0,'commit','66b46497db906fc64399f25a1d0b2a6ca768c918',1577869200,1577869200,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(8,1,1,0,'commit','54c69df114baa9f3c88214eb4e6eedc305bfe4e2',1577865600,1577865600,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(9,1,1,0,'commit','6f712f320aa3f13e8fc01fa9353820d10849151e',1577862000,1577862000,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(10,1,1,0,'commit','2ea9bdb95634d53b25b335f0469c82e64de4a637',1577858400,1577858400,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(11,1,1,0,'commit','0d8eae5b9d83c05db24168b11bb5892b852760b7',1577854800,1577854800,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(12,1,1,0,'commit','ed59cc2bd58419b2ee54f20890efe110ebb3af60',1577851200,1577851200,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(13,1,1,0,'commit','1df7a9007026e6770db593a59c3f53eb98f87af4',1577847600,1577847600,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(14,1,1,0,'commit','900c19e16a54e84914bff7ca7237fa0f253d276a',1577844000,1577844000,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(15,1,1,0,'commit','bd5fcfd92a5d9bba0ad157046168b3ea96a9dd94',1577840400,1577840400,'','',replace('KILN-1: cool slower\n\nSigned-off-by: Bo Hale <bo@kiln.example>\n','\n',char(10)),0);
INSERT INTO fact VALUES(16,2,1,0,'message','mail:JIRA.1@old.kiln.example',1577869200,0,'[jira] [Created] (KILN-1) A crack','','https://old.kiln.example/browse/KILN-1',0);
INSERT INTO fact VALUES(17,2,1,0,'message','mail:2@kiln.example',1577955600,0,'Re: [jira] [Created] (KILN-1) A crack','',replace('> A crack\n\nerased-9e1cb00665 saw it too.','\n',char(10)),0);
INSERT INTO fact VALUES(18,3,1,0,'issue','jira:JiraIssue:old.kiln.example:1',1577869200,0,'A crack','https://old.kiln.example/browse/KILN-1','',0);
INSERT INTO fact VALUES(19,3,1,0,'message','jira:JiraIssueComment:old.kiln.example:5',1577955600,0,'','https://old.kiln.example/browse/KILN-1?focusedCommentId=5','2020-01-02T10:00:00Z',0);
INSERT INTO fact VALUES(20,4,1,0,'issue','jira:JiraIssue:kiln.atlassian.net:10001',1577869200,0,'A crack','https://kiln.atlassian.net/browse/KILN-1','',0);
INSERT INTO fact VALUES(21,5,0,0,'commit','5f5fc48466e00ed594948f0693375738cbac70ee',1577890800,1577890800,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(22,5,0,0,'commit','3c841727a47bc6a0322f8164ed1a8f936fc4827b',1577887200,1577887200,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(23,5,0,0,'commit','e42a748a694c3f99783ce585d0c94e6b4f762151',1577883600,1577883600,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(24,5,0,0,'commit','af6fe741713320b83193456fab105b8febae43cd',1577880000,1577880000,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(25,5,0,0,'commit','ac9e77cac4bb5a658abfa752dbe1988b594c2149',1577876400,1577876400,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(26,5,0,0,'commit','0757a9a6e79b440fdfbabb5909c40d3306a6f8d5',1577872800,1577872800,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(27,5,0,0,'commit','66b46497db906fc64399f25a1d0b2a6ca768c918',1577869200,1577869200,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(28,5,0,0,'commit','54c69df114baa9f3c88214eb4e6eedc305bfe4e2',1577865600,1577865600,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(29,5,0,0,'commit','6f712f320aa3f13e8fc01fa9353820d10849151e',1577862000,1577862000,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(30,5,0,0,'commit','2ea9bdb95634d53b25b335f0469c82e64de4a637',1577858400,1577858400,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(31,5,0,0,'commit','0d8eae5b9d83c05db24168b11bb5892b852760b7',1577854800,1577854800,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(32,5,0,0,'commit','ed59cc2bd58419b2ee54f20890efe110ebb3af60',1577851200,1577851200,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(33,5,0,0,'commit','1df7a9007026e6770db593a59c3f53eb98f87af4',1577847600,1577847600,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(34,5,0,0,'commit','900c19e16a54e84914bff7ca7237fa0f253d276a',1577844000,1577844000,'','',replace('Change something\n','\n',char(10)),0);
INSERT INTO fact VALUES(35,5,0,0,'commit','bd5fcfd92a5d9bba0ad157046168b3ea96a9dd94',1577840400,1577840400,'','',replace('KILN-1: cool slower\n\nSigned-off-by: Bo Hale <bo@kiln.example>\n','\n',char(10)),0);
INSERT INTO fact VALUES(36,6,1,0,'issue','gitlab:GitlabIssue:127.0.0.1:39915:101',1709283660,1709283660,'Item 101','','',0);
INSERT INTO fact VALUES(37,6,1,0,'message','gitlab:GitlabIssueNote:127.0.0.1:39915:501',1709283660,1709283660,'','#note_501','It cracks.',0);
INSERT INTO fact VALUES(38,6,1,0,'message','gitlab:GitlabIssueNote:127.0.0.1:39915:503',1709283660,1709283660,'','#note_503','',0);
INSERT INTO fact VALUES(39,6,1,0,'issue','gitlab:GitlabIssue:127.0.0.1:39915:102',1709283720,1709283720,'Item 102','','',0);
INSERT INTO fact VALUES(40,6,1,0,'issue','gitlab:GitlabIssue:127.0.0.1:39915:103',1709283720,1709283720,'','','',0);
INSERT INTO fact VALUES(41,6,1,0,'pull_request','gitlab:GitlabMergeRequest:127.0.0.1:39915:201',1709284200,1709284200,'Item 201','','',0);
INSERT INTO fact VALUES(42,6,1,0,'review','gitlab:GitlabMrComment:127.0.0.1:39915:513',1709284200,1709284200,'','#note_513','',0);
INSERT INTO fact VALUES(43,6,1,0,'message','gitlab:GitlabMrComment:127.0.0.1:39915:511',1709284200,1709284200,'','#note_511','Coverage fell.',0);
INSERT INTO fact VALUES(44,6,1,0,'message','gitlab:GitlabMrComment:127.0.0.1:39915:512',1709284200,1709284200,'','#note_512','Too hot?',0);
INSERT INTO fact VALUES(45,6,1,0,'pull_request','gitlab:GitlabMergeRequest:127.0.0.1:39915:202',1709284260,1709284260,'Item 202','','',0);
INSERT INTO fact VALUES(46,6,1,0,'pipeline','gitlab:GitlabPipeline:127.0.0.1:39915:301',1709284800,1709284800,'','','',0);
INSERT INTO fact VALUES(47,6,1,0,'pipeline','gitlab:GitlabPipeline:127.0.0.1:39915:302',1709284860,1709284860,'','','',0);
INSERT INTO fact VALUES(48,6,1,0,'deployment','gitlab:GitlabDeployment:127.0.0.1:39915:5:401',1709285400,1709285400,'Cool it','','',0);
INSERT INTO fact VALUES(49,6,1,0,'deployment','gitlab:GitlabDeployment:127.0.0.1:39915:5:402',1709285460,1709285460,'','','',0);
INSERT INTO fact VALUES(50,6,1,0,'deployment','gitlab:GitlabDeployment:127.0.0.1:39915:5:403',1709285520,1709285520,'','','',0);
INSERT INTO fact VALUES(51,7,1,0,'message','mail:3@fern.example',1620033300,0,'Ferns','','They grow.',0);
CREATE TABLE role (
  fact_id     BIGINT NOT NULL,
  name        TEXT NOT NULL,
  account_id  BIGINT NOT NULL,
  occurred_at BIGINT NOT NULL,
  zone        INTEGER, -- minutes east of UTC
  PRIMARY KEY (fact_id, name, account_id)
) WITHOUT ROWID;
INSERT INTO role VALUES(1,'author',1,1577890800,NULL);
INSERT INTO role VALUES(1,'committer',1,1577890800,NULL);
INSERT INTO role VALUES(2,'author',2,1577887200,0);
INSERT INTO role VALUES(2,'committer',2,1577887200,NULL);
INSERT INTO role VALUES(3,'author',3,1577883600,0);
INSERT INTO role VALUES(3,'committer',3,1577883600,NULL);
INSERT INTO role VALUES(4,'author',4,1577880000,0);
INSERT INTO role VALUES(4,'committer',4,1577880000,NULL);
INSERT INTO role VALUES(5,'author',5,1577876400,0);
INSERT INTO role VALUES(5,'committer',5,1577876400,NULL);
INSERT INTO role VALUES(6,'author',6,1577872800,0);
INSERT INTO role VALUES(6,'committer',6,1577872800,NULL);
INSERT INTO role VALUES(7,'author',7,1577869200,0);
INSERT INTO role VALUES(7,'committer',7,1577869200,NULL);
INSERT INTO role VALUES(8,'author',8,1577865600,0);
INSERT INTO role VALUES(8,'committer',8,1577865600,NULL);
INSERT INTO role VALUES(9,'author',9,1577862000,0);
INSERT INTO role VALUES(9,'committer',9,1577862000,NULL);
INSERT INTO role VALUES(10,'author',10,1577858400,0);
INSERT INTO role VALUES(10,'committer',10,1577858400,NULL);
INSERT INTO role VALUES(11,'author',11,1577854800,0);
INSERT INTO role VALUES(11,'committer',11,1577854800,NULL);
INSERT INTO role VALUES(12,'author',12,1577851200,0);
INSERT INTO role VALUES(12,'committer',12,1577851200,NULL);
INSERT INTO role VALUES(13,'author',13,1577847600,0);
INSERT INTO role VALUES(13,'committer',13,1577847600,NULL);
INSERT INTO role VALUES(14,'author',14,1577844000,0);
INSERT INTO role VALUES(14,'committer',14,1577844000,NULL);
INSERT INTO role VALUES(15,'author',15,1577840400,0);
INSERT INTO role VALUES(15,'committer',16,1577840400,NULL);
INSERT INTO role VALUES(15,'signer',11,1577840400,NULL);
INSERT INTO role VALUES(16,'relayer',18,1577869200,NULL);
INSERT INTO role VALUES(16,'reporter',19,1577869200,NULL);
INSERT INTO role VALUES(17,'author',20,1577955600,NULL);
INSERT INTO role VALUES(18,'reporter',21,1577869200,NULL);
INSERT INTO role VALUES(19,'author',22,1577955600,NULL);
INSERT INTO role VALUES(20,'reporter',23,1577869200,NULL);
INSERT INTO role VALUES(21,'author',1,1577890800,NULL);
INSERT INTO role VALUES(21,'committer',1,1577890800,NULL);
INSERT INTO role VALUES(22,'author',2,1577887200,0);
INSERT INTO role VALUES(22,'committer',2,1577887200,NULL);
INSERT INTO role VALUES(23,'author',3,1577883600,0);
INSERT INTO role VALUES(23,'committer',3,1577883600,NULL);
INSERT INTO role VALUES(24,'author',4,1577880000,0);
INSERT INTO role VALUES(24,'committer',4,1577880000,NULL);
INSERT INTO role VALUES(25,'author',5,1577876400,0);
INSERT INTO role VALUES(25,'committer',5,1577876400,NULL);
INSERT INTO role VALUES(26,'author',6,1577872800,0);
INSERT INTO role VALUES(26,'committer',6,1577872800,NULL);
INSERT INTO role VALUES(27,'author',7,1577869200,0);
INSERT INTO role VALUES(27,'committer',7,1577869200,NULL);
INSERT INTO role VALUES(28,'author',8,1577865600,0);
INSERT INTO role VALUES(28,'committer',8,1577865600,NULL);
INSERT INTO role VALUES(29,'author',9,1577862000,0);
INSERT INTO role VALUES(29,'committer',9,1577862000,NULL);
INSERT INTO role VALUES(30,'author',10,1577858400,0);
INSERT INTO role VALUES(30,'committer',10,1577858400,NULL);
INSERT INTO role VALUES(31,'author',11,1577854800,0);
INSERT INTO role VALUES(31,'committer',11,1577854800,NULL);
INSERT INTO role VALUES(32,'author',12,1577851200,0);
INSERT INTO role VALUES(32,'committer',12,1577851200,NULL);
INSERT INTO role VALUES(33,'author',13,1577847600,0);
INSERT INTO role VALUES(33,'committer',13,1577847600,NULL);
INSERT INTO role VALUES(34,'author',14,1577844000,0);
INSERT INTO role VALUES(34,'committer',14,1577844000,NULL);
INSERT INTO role VALUES(35,'author',15,1577840400,0);
INSERT INTO role VALUES(35,'committer',16,1577840400,NULL);
INSERT INTO role VALUES(35,'signer',11,1577840400,NULL);
INSERT INTO role VALUES(36,'assignee',25,1709283660,NULL);
INSERT INTO role VALUES(36,'assignee',26,1709283660,NULL);
INSERT INTO role VALUES(36,'closer',25,1709283660,NULL);
INSERT INTO role VALUES(36,'reporter',24,1709283660,NULL);
INSERT INTO role VALUES(37,'author',26,1709283660,NULL);
INSERT INTO role VALUES(38,'author',25,1709283660,NULL);
INSERT INTO role VALUES(39,'closer',26,1709283720,NULL);
INSERT INTO role VALUES(39,'reporter',27,1709283720,NULL);
INSERT INTO role VALUES(40,'reporter',26,1709283720,NULL);
INSERT INTO role VALUES(41,'author',24,1709284200,NULL);
INSERT INTO role VALUES(41,'merger',25,1709284200,NULL);
INSERT INTO role VALUES(41,'reviewer',25,1709284200,NULL);
INSERT INTO role VALUES(41,'reviewer',26,1709284200,NULL);
INSERT INTO role VALUES(42,'author',26,1709284200,NULL);
INSERT INTO role VALUES(43,'author',28,1709284200,NULL);
INSERT INTO role VALUES(44,'author',26,1709284200,NULL);
INSERT INTO role VALUES(45,'author',26,1709284260,NULL);
INSERT INTO role VALUES(46,'actor',25,1709284800,NULL);
INSERT INTO role VALUES(46,'triggering-actor',25,1709284800,NULL);
INSERT INTO role VALUES(48,'deployer',26,1709285400,NULL);
INSERT INTO role VALUES(48,'triggering-actor',25,1709285400,NULL);
INSERT INTO role VALUES(49,'approver',24,1709285460,NULL);
INSERT INTO role VALUES(49,'approver',25,1709285460,NULL);
INSERT INTO role VALUES(49,'deployer',28,1709285460,NULL);
INSERT INTO role VALUES(49,'triggering-actor',28,1709285460,NULL);
INSERT INTO role VALUES(51,'author',29,1620033300,0);
CREATE TABLE tally (
  account_id BIGINT NOT NULL,
  source_id  BIGINT NOT NULL,
  activities BIGINT NOT NULL,
  authored   BIGINT NOT NULL,
  first_at   BIGINT NOT NULL,
  last_at    BIGINT NOT NULL,
  spread     BLOB NOT NULL, -- its months and time zones
  PRIMARY KEY (account_id, source_id)
) WITHOUT ROWID;
INSERT INTO tally VALUES(1,1,1,1,1577890800,1577890800,X'000000010258');
INSERT INTO tally VALUES(1,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(2,1,1,1,1577887200,1577887200,X'000000010258000000000001');
INSERT INTO tally VALUES(2,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(3,1,1,1,1577883600,1577883600,X'000000010258000000000001');
INSERT INTO tally VALUES(3,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(4,1,1,1,1577880000,1577880000,X'000000010258000000000001');
INSERT INTO tally VALUES(4,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(5,1,1,1,1577876400,1577876400,X'000000010258000000000001');
INSERT INTO tally VALUES(5,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(6,1,1,1,1577872800,1577872800,X'000000010258000000000001');
INSERT INTO tally VALUES(6,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(7,1,1,1,1577869200,1577869200,X'000000010258000000000001');
INSERT INTO tally VALUES(7,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(8,1,1,1,1577865600,1577865600,X'000000010258000000000001');
INSERT INTO tally VALUES(8,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(9,1,1,1,1577862000,1577862000,X'000000010258000000000001');
INSERT INTO tally VALUES(9,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(10,1,1,1,1577858400,1577858400,X'000000010258000000000001');
INSERT INTO tally VALUES(10,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(11,1,2,1,1577840400,1577854800,X'000000010258000000000001');
INSERT INTO tally VALUES(11,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(12,1,1,1,1577851200,1577851200,X'000000010258000000000001');
INSERT INTO tally VALUES(12,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(13,1,1,1,1577847600,1577847600,X'000000010258000000000001');
INSERT INTO tally VALUES(13,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(14,1,1,1,1577844000,1577844000,X'000000010258000000000001');
INSERT INTO tally VALUES(14,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(15,1,1,1,1577840400,1577840400,X'000000010258000000000001');
INSERT INTO tally VALUES(15,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(16,1,1,0,1577840400,1577840400,X'000000010258');
INSERT INTO tally VALUES(16,5,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(18,2,1,0,1577869200,1577869200,X'000000010258');
INSERT INTO tally VALUES(19,2,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(20,2,1,1,1577955600,1577955600,X'000000010258');
INSERT INTO tally VALUES(21,3,1,0,1577869200,1577869200,X'000000010258');
INSERT INTO tally VALUES(22,3,1,1,1577955600,1577955600,X'000000010258');
INSERT INTO tally VALUES(23,4,0,0,0,0,X'00000000');
INSERT INTO tally VALUES(24,6,3,1,1709283660,1709285460,X'00000001028a');
INSERT INTO tally VALUES(25,6,6,1,1709283660,1709285460,X'00000001028a');
INSERT INTO tally VALUES(26,6,9,4,1709283660,1709285400,X'00000001028a');
INSERT INTO tally VALUES(27,6,1,0,1709283720,1709283720,X'00000001028a');
INSERT INTO tally VALUES(28,6,2,1,1709284200,1709285460,X'00000001028a');
INSERT INTO tally VALUES(29,7,1,1,1620033300,1620033300,X'000000010268000000000001');
CREATE TABLE committer_tally (
  account_id   BIGINT NOT NULL,
  committer_id BIGINT NOT NULL,
  commits      BIGINT NOT NULL,
  ref          TEXT NOT NULL,
  PRIMARY KEY (account_id, committer_id)
) WITHOUT ROWID;
INSERT INTO committer_tally VALUES(15,16,1,'bd5fcfd92a5d9bba0ad157046168b3ea96a9dd94');
CREATE TABLE evidence (
  type       TEXT NOT NULL,
  account_id BIGINT NOT NULL,
  other_id   BIGINT NOT NULL,
  value      TEXT NOT NULL,
  detail     TEXT NOT NULL,
  ref        TEXT NOT NULL,
  source_id  BIGINT NOT NULL,
  seen_at    BIGINT NOT NULL,
  withdrawn  INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (type, account_id, other_id, value, detail, ref, source_id)
) WITHOUT ROWID;
INSERT INTO evidence VALUES('attribution',24,0,'eli@kiln.example','user search','',6,1799088220,0);
INSERT INTO evidence VALUES('list-address',0,0,'dev@kiln.example','','',2,0,0);
INSERT INTO evidence VALUES('mailmap',0,0,'Bo J. Hale <bo@kiln.example>','000000000','names.mailmap:1',8,0,0);
INSERT INTO evidence VALUES('mailmap',0,0,'Mira Holt <mira@kiln.example> <mira@home.example>','000000000','.mailmap:1',1,0,0);
INSERT INTO evidence VALUES('sign-off',15,11,'','','bd5fcfd92a5d9bba0ad157046168b3ea96a9dd94',1,0,0);
INSERT INTO evidence VALUES('sign-off',15,11,'','','bd5fcfd92a5d9bba0ad157046168b3ea96a9dd94',5,0,0);
CREATE TABLE decision (
  number      INTEGER PRIMARY KEY,
  fingerprint TEXT NOT NULL UNIQUE, -- keeps an imported entry from being added twice
  decided_by  TEXT NOT NULL,
  decided_at  BIGINT NOT NULL,           -- Unix microseconds
  reason      TEXT NOT NULL,
  action      TEXT NOT NULL,
  summary     TEXT NOT NULL,
  undoes      BIGINT UNIQUE
);
INSERT INTO decision VALUES(1,'9707ba278bbd94b8fea83a99549b3c2fe9f9d908a274c58c2b880896cbcdff07','tess',1799088220791141,'she told us','merge','kerr@kiln.example and carr@fern.example are one person',NULL);
INSERT INTO decision VALUES(2,'4a8091eac888b9a61b578e7d33099f29a6ab9cac82f389271b2be1a3b46c6419','tess',1799088220846878,'','split','sam@kiln.example and sam@fern.example are different people',NULL);
INSERT INTO decision VALUES(3,'691a3e9e16ed7eef5ad43cd2c9123a0b0b5734f3984360d25a7ef045c597c7e3','tess',1799088220885519,'','mark','helper@kiln.example is of the kind bot',NULL);
INSERT INTO decision VALUES(4,'bd2ff0a5b30f826b41cb15186bdddeb6c3422fa37208ac76d62e8b8811a1ac60','tess',1799088220931747,'','exclude','desk@kiln.example joins nobody',NULL);
INSERT INTO decision VALUES(5,'b0e17ee2de562dfccd99f0566c8e936624b845bc2a5519d3d56b84856e1755bb','tess',1799088220981862,'','merge','bo@kiln.example and mira@kiln.example are one person',NULL);
INSERT INTO decision VALUES(6,'undo 5','tess',1799088221027494,'','undo','takes back 5: bo@kiln.example and mira@kiln.example are one person',5);
INSERT INTO decision VALUES(7,'60901d3aa454f2f0e7fb13a24209024e448f76532fafa644f879a0e6ba64845d','tess',1799088221089297,'','jira-move','the Jira at old.kiln.example moved to kiln.atlassian.net',NULL);
INSERT INTO decision VALUES(8,'afb7a42354aceb0e1a0eb146c98898e9d74b7a9c9b1aba8c9db4187c726a5663','tess',1799088221133645,'','import','import teams: add 3',NULL);
INSERT INTO decision VALUES(9,'1e1ac3e5505053c672e26b52109e9ca3ab8250d240329b45461e88481456f761','tess',1799088221191311,'','import','import users: add 2',NULL);
INSERT INTO decision VALUES(10,'4765dcbc863146dbe219fb93e716f27a49aab86eefbc45e6f9451fba36f7737d','tess',1799088221231783,'','retire-team','import teams: retire 1',NULL);
INSERT INTO decision VALUES(11,'d66f3be7500299e05eea2bc8619654f8a0a0b458cd77fe77a4a381cc3d3f7d9f','tess',1799088221304908,'','retire-user','import users: retire 1',NULL);
INSERT INTO decision VALUES(12,'31e1ede8ede2163e55520e9e90038a1eb6ba73dafa1e86e64f2de066d5578f0f','tess',1799088221344100,'','import','import mapping: add 1, link 1',NULL);
INSERT INTO decision VALUES(13,'6e26faabbe7ec6eb47fbab747f0990abe382c5b8f92889fd3ba5ad8b78b06311','tess',1799088221384993,'','declare','Kiln is an organization, also called Kiln, Inc., with addresses at kiln.example',NULL);
INSERT INTO decision VALUES(14,'38e763d4cd5c647598346b245972563f6ee4e6465bf42b4203dea55bd3789a64','tess',1799088221430132,'','declare','addresses at club.example tell no employer',NULL);
INSERT INTO decision VALUES(15,'2651aa303a736a35502138f19bda554d19200ed3a92797e31d96055f41d87c53','tess',1799088221481096,'','affiliate','Bo Hale is affiliated with Fern from 2019-01-01 until 2021-12-31',NULL);
INSERT INTO decision VALUES(16,'2278b688a0221188623bf27039f0d6f16f076bfeb0c6c51e9bb5cff9ff68133b','tess',1799088221525265,'','prefer','person 01000000-0700-0000-0000-000000000000 is shown as Mira K. Holt',NULL);
INSERT INTO decision VALUES(17,'bb9c88f7582d1fb36d6c1c27210a152dfc847752cae865931afc7a5db7a56d22','tess',1799088221565752,'','enroll','import gitdm: add 1',NULL);
INSERT INTO decision VALUES(18,'3715d0548e3ac479eda4a2b23ad122e9b9587facf8cb9dcf0d5623003f994ab0','tess',1799088221617379,'','import','import sortinghat: add 2',NULL);
INSERT INTO decision VALUES(19,'dffcf393d71c17caf75ffe5e18a2f498cd310a03e875e4adcba74800e3140dc9','tess',1799088221682159,'','retire-individual','import sortinghat: retire 1',NULL);
INSERT INTO decision VALUES(20,'b7e62f18d462294f5c07ef13f43003a028701e03d81366918966621f546a503e','tess',1799088221738320,'','erase','a person was erased, and is now erased-9e1cb00665',NULL);
CREATE TABLE step (
  decision BIGINT NOT NULL,
  position BIGINT NOT NULL,
  action   TEXT NOT NULL,
  body     TEXT NOT NULL, -- a record.Step as JSON
  PRIMARY KEY (decision, position)
);
INSERT INTO step VALUES(1,0,'merge','{"action":"merge","left":[{"address":"kerr@kiln.example"}],"right":[{"address":"carr@fern.example"}]}');
INSERT INTO step VALUES(2,0,'split','{"action":"split","left":[{"address":"sam@kiln.example"}],"right":[{"address":"sam@fern.example"}]}');
INSERT INTO step VALUES(3,0,'mark','{"action":"mark","left":[{"address":"helper@kiln.example"}],"value":"bot"}');
INSERT INTO step VALUES(4,0,'exclude','{"action":"exclude","value":"desk@kiln.example"}');
INSERT INTO step VALUES(5,0,'merge','{"action":"merge","left":[{"address":"bo@kiln.example"}],"right":[{"address":"mira@kiln.example"}]}');
INSERT INTO step VALUES(7,0,'jira-move','{"action":"jira-move","value":"old.kiln.example kiln.atlassian.net"}');
INSERT INTO step VALUES(8,0,'set-team','{"action":"set-team","team":{"id":"1","name":"Kiln","alias":"K"}}');
INSERT INTO step VALUES(8,1,'set-team','{"action":"set-team","team":{"id":"2","name":"Glaze","parent":"1","sorting_index":1}}');
INSERT INTO step VALUES(8,2,'set-team','{"action":"set-team","team":{"id":"3","name":"Slip","parent":"1","sorting_index":2}}');
INSERT INTO step VALUES(9,0,'set-user','{"action":"set-user","user":{"id":"U1","name":"Bo Hale","email":"bo@kiln.example","teams":["2"]}}');
INSERT INTO step VALUES(9,1,'set-user','{"action":"set-user","user":{"id":"U2","name":"Nia Cole","email":"nia@kiln.example","teams":["1"]}}');
INSERT INTO step VALUES(10,0,'retire-team','{"action":"retire-team","value":"3"}');
INSERT INTO step VALUES(11,0,'retire-user','{"action":"retire-user","value":"U2"}');
INSERT INTO step VALUES(12,0,'add-account','{"action":"add-account","mapped":{"id":"tapd:TapdAccount:1:7","email":"hale@club.example","full_name":"Bo Hale","user_name":"bo"}}');
INSERT INTO step VALUES(12,1,'assign','{"action":"assign","left":[{"account":"2714a7d8-2375-58c5-9243-8f2e5fae531f","label":"Bo Hale \u003chale@club.example\u003e"}],"right":[{"account":"19da3c51-95d6-52ce-82f3-7715064c82cf","label":"Bo Hale \u003cbo@kiln.example\u003e"}],"value":"U1"}');
INSERT INTO step VALUES(13,0,'declare','{"action":"declare","organization":{"name":"Kiln","aliases":["Kiln, Inc."],"domains":[{"name":"kiln.example"}]}}');
INSERT INTO step VALUES(14,0,'declare','{"action":"declare","organization":{"domains":[{"name":"club.example"}]}}');
INSERT INTO step VALUES(15,0,'affiliate','{"action":"affiliate","left":[{"account":"014b4b6f-d8ac-5e0e-bffd-b1b6e10f36b8"}],"employments":[{"organization":"Fern","from":"2019-01-01","until":"2022-01-01"}]}');
INSERT INTO step VALUES(16,0,'prefer','{"action":"prefer","left":[{"account":"4c6bff76-9ad1-5339-83ef-8f2f81979e94"}],"preferred":{"name":"Mira K. Holt"}}');
INSERT INTO step VALUES(17,0,'enroll','{"action":"enroll","left":[{"address":"carr@fern.example"}],"value":"gitdm","employments":[{"organization":"Fern","origin":"email-map:1"}]}');
INSERT INTO step VALUES(18,0,'set-individual','{"action":"set-individual","individual":{"id":"a1","identities":[{"id":"a1","source":"git","name":"Ida Frost","email":"ida@kiln.example"},{"id":"a2","source":"git","name":"Snow","email":"snow@club.example"}]}}');
INSERT INTO step VALUES(18,1,'enroll','{"action":"enroll","left":[{"account":"35689ff3-8633-57c8-aa49-51e449a0fc82"}],"value":"sortinghat","employments":[{"organization":"Moss","origin":"hat.json, individual a1"}]}');
INSERT INTO step VALUES(18,2,'set-individual','{"action":"set-individual","individual":{"id":"b1","identities":[{"id":"b1","source":"slack","username":"U123"}]}}');
INSERT INTO step VALUES(19,0,'retire-individual','{"action":"retire-individual","value":"b1"}');
INSERT INTO step VALUES(20,0,'erase','{"action":"erase","value":"erased-9e1cb00665"}');
CREATE TABLE standing (
  id         INTEGER PRIMARY KEY, -- the account
  kind       TEXT NOT NULL,
  person_id  BIGINT,
  cntrb_id   TEXT,
  method     TEXT NOT NULL,
  login      TEXT NOT NULL, -- its own, or else the one in its noreply address
  alias      TEXT,
  note       TEXT NOT NULL,
  linked_id  BIGINT,
  rule       TEXT NOT NULL,
  reason     TEXT NOT NULL,
  evidence   TEXT NOT NULL,
  activities BIGINT NOT NULL,
  authored   BIGINT NOT NULL,
  first_at   BIGINT NOT NULL,
  last_at    BIGINT NOT NULL,
  digest     BIGINT NOT NULL
);
INSERT INTO standing VALUES(1,'human',1,'b7f524d4-1aa4-5d9e-b79e-ff81db37d924','minted','',NULL,'',NULL,'','','',1,1,1577890800,1577890800,4705952021068231124);
INSERT INTO standing VALUES(2,'bot',NULL,NULL,'','',NULL,'tess marked it as bot on 2027-01-04.',NULL,'','','',1,1,1577887200,1577887200,-4440803113518530520);
INSERT INTO standing VALUES(3,'human',3,'867502a7-7e92-5027-8562-5ede70a418a9','minted','',NULL,'A curator excluded the address desk@kiln.example, so it joins nobody.',NULL,'','','',1,1,1577883600,1577883600,7484155847096328404);
INSERT INTO standing VALUES(4,'human',6,'d6a0605a-3074-59d2-b0c7-ce7a4114df96','name','','frost@clay.example','',6,'name','Both have the name "Ida Frost".','Ida Frost',1,1,1577880000,1577880000,-6784912698054868380);
INSERT INTO standing VALUES(5,'human',6,'d6a0605a-3074-59d2-b0c7-ce7a4114df96','sortinghat','','snow@club.example','',34,'sortinghat','SortingHat''s identity stands for this account.','SortingHat''s individual a1',1,1,1577876400,1577876400,-7283058814718737869);
INSERT INTO standing VALUES(6,'human',6,'d6a0605a-3074-59d2-b0c7-ce7a4114df96','sortinghat','','ida@kiln.example','',NULL,'','','',1,1,1577872800,1577872800,2262346635782959787);
INSERT INTO standing VALUES(7,'human',7,'7ba8219d-752e-5172-8a0e-94aa63cfd72d','minted','','sam@fern.example','',NULL,'','','',1,1,1577869200,1577869200,-7759349667255569573);
INSERT INTO standing VALUES(8,'human',8,'7b30b606-2bf0-507e-9531-f7d18cd5a37d','minted','','sam@kiln.example','',NULL,'','','',1,1,1577865600,1577865600,8217424697710239421);
INSERT INTO standing VALUES(9,'human',10,'e49b3b60-d3cc-5f9f-933f-ca3f7cf3f70c','decision','','carr@fern.example','',10,'decision','tess merged them on 2027-01-04: "she told us".','decision 1',1,1,1577862000,1577862000,-9174636993616314278);
INSERT INTO standing VALUES(10,'human',10,'e49b3b60-d3cc-5f9f-933f-ca3f7cf3f70c','decision','','kerr@kiln.example','',NULL,'','','',1,1,1577858400,1577858400,-4185217629315363713);
INSERT INTO standing VALUES(11,'human',11,'014b4b6f-d8ac-5e0e-bffd-b1b6e10f36b8','mailmap','bhale','bo@kiln.example','',NULL,'','','',2,1,1577840400,1577854800,3828667192633946626);
INSERT INTO standing VALUES(12,'human',17,'01000000-0700-0000-0000-000000000000','mailmap','mholt','mira@home.example','',14,'mailmap','The mailmap shows both as Mira Holt <mira@kiln.example>.','.mailmap:1: Mira Holt <mira@kiln.example> <mira@home.example>',1,1,1577851200,1577851200,5981135796726764944);
INSERT INTO standing VALUES(13,'human',17,'01000000-0700-0000-0000-000000000000','noreply','mholt','7+mholt@users.noreply.github.com','',17,'noreply','The noreply address holds the id of this forge account.','7+mholt@users.noreply.github.com',1,1,1577847600,1577847600,2196760520316910842);
INSERT INTO standing VALUES(14,'human',17,'01000000-0700-0000-0000-000000000000','resolution','mholt','mira@kiln.example','',17,'resolution','The address mira@kiln.example resolved to the GitHub login mholt (manual, 2022-01-01).','mira@kiln.example',1,1,1577844000,1577844000,2092177110735384301);
INSERT INTO standing VALUES(15,'human',24,'b3fbce84-a72b-5343-838c-a69ed0f8028c','attribution','',NULL,'',24,'attribution','127.0.0.1:39915 gave the address eli@kiln.example to this user on 2027-01-04 (strategy: user search).','eli@kiln.example',1,1,1577840400,1577840400,-6962551442503040601);
INSERT INTO standing VALUES(16,'human',16,'21c3eeaf-278b-5996-9d90-6e437ccb5996','minted','','odd@kiln.example','',NULL,'','','',1,0,1577840400,1577840400,5242054464750642362);
INSERT INTO standing VALUES(17,'human',17,'01000000-0700-0000-0000-000000000000','noreply','mholt',NULL,'',NULL,'','','',0,0,0,0,-8360239262262469715);
INSERT INTO standing VALUES(18,'relay',NULL,NULL,'','',NULL,'It matches the automation rule "relay name *(jira)".',NULL,'','','',1,0,1577869200,1577869200,-8261026101056651395);
INSERT INTO standing VALUES(19,'human',17,'01000000-0700-0000-0000-000000000000','name','',NULL,'',21,'name','Both have the name "Mira Holt".','Mira Holt',0,0,0,0,-7670432677321963337);
INSERT INTO standing VALUES(20,'human',11,'014b4b6f-d8ac-5e0e-bffd-b1b6e10f36b8','mailmap','bhale',NULL,'',11,'mailmap','The mailmap shows both as Bo J. Hale <bo@kiln.example>.','names.mailmap:1: Bo J. Hale <bo@kiln.example>',1,1,1577955600,1577955600,461628681548767146);
INSERT INTO standing VALUES(21,'human',17,'01000000-0700-0000-0000-000000000000','login','mholt',NULL,'',17,'login','Both have the login "mholt".','mholt',1,0,1577869200,1577869200,8902020746848082504);
INSERT INTO standing VALUES(22,'human',11,'014b4b6f-d8ac-5e0e-bffd-b1b6e10f36b8','name','bhale',NULL,'',32,'name','Both have the name "Bo Hale".','Bo Hale',1,1,1577955600,1577955600,3832102892751588792);
INSERT INTO standing VALUES(23,'human',17,'01000000-0700-0000-0000-000000000000','moved-reporter','',NULL,'',21,'moved-reporter','They are the reporter of KILN-1 before and after its move to kiln.atlassian.net.','KILN-1',0,0,0,0,-1935905308957666009);
INSERT INTO standing VALUES(24,'human',24,'b3fbce84-a72b-5343-838c-a69ed0f8028c','attribution','eli','eli@kiln.example','',NULL,'','','',3,1,1709283660,1709285460,-1172424988176251230);
INSERT INTO standing VALUES(25,'human',25,'0a041588-cf99-5dd5-8866-3f07f47e0cc4','minted','fay',NULL,'',NULL,'','','',6,1,1709283660,1709285460,-4104910547299165912);
INSERT INTO standing VALUES(26,'human',26,'936429dd-9e89-5524-a326-e2eff1d53dee','minted','gus',NULL,'',NULL,'','','',9,4,1709283660,1709285400,7880588473254880823);
INSERT INTO standing VALUES(27,'deleted',NULL,NULL,'','',NULL,'It stands for every user that the service has forgotten.',NULL,'','','',1,0,1709283720,1709283720,-7262099763169759954);
INSERT INTO standing VALUES(28,'bot',NULL,NULL,'','shipper',NULL,'It matches the automation rule "bot type bot".',NULL,'','','',2,1,1709284200,1709285460,8311549237193408919);
INSERT INTO standing VALUES(29,'human',29,'748613fa-f3e3-5c82-9f39-214038c93aac','minted','','m.h@fern.example','',NULL,'','','',1,1,1620033300,1620033300,2888798052755971143);
INSERT INTO standing VALUES(30,'human',11,'014b4b6f-d8ac-5e0e-bffd-b1b6e10f36b8','address','',NULL,'',11,'address','Both have the same address.','bo@kiln.example',0,0,0,0,-3797808698393491907);
INSERT INTO standing VALUES(32,'human',11,'014b4b6f-d8ac-5e0e-bffd-b1b6e10f36b8','decision','bo','hale@club.example','',30,'decision','tess merged them on 2027-01-04.','decision 12',0,0,0,0,-5712558883687281529);
INSERT INTO standing VALUES(33,'human',6,'d6a0605a-3074-59d2-b0c7-ce7a4114df96','sortinghat','',NULL,'',6,'sortinghat','SortingHat''s identity stands for this account.','SortingHat''s individual a1',0,0,0,0,-4142273254680298958);
INSERT INTO standing VALUES(34,'human',6,'d6a0605a-3074-59d2-b0c7-ce7a4114df96','sortinghat','',NULL,'',33,'sortinghat','SortingHat has both in one individual.','SortingHat''s individual a1',0,0,0,0,4483172952602285524);
CREATE TABLE person (
  id         INTEGER PRIMARY KEY, -- the anchor account
  cntrb_id   TEXT NOT NULL,
  user_id    TEXT NOT NULL,
  name       TEXT NOT NULL,
  email      TEXT NOT NULL,
  login      TEXT NOT NULL,
  github_id  BIGINT,
  gitlab_id  BIGINT,
  accounts   BIGINT NOT NULL,
  activities BIGINT NOT NULL,
  authored   BIGINT NOT NULL,
  first_at   BIGINT NOT NULL,
  last_at    BIGINT NOT NULL,
  digest     BIGINT NOT NULL
);
INSERT INTO person VALUES(1,'b7f524d4-1aa4-5d9e-b79e-ff81db37d924','b7f524d4-1aa4-5d9e-b79e-ff81db37d924','erased-9e1cb00665','','',NULL,NULL,1,1,1,1577890800,1577890800,6419426294127628804);
INSERT INTO person VALUES(3,'867502a7-7e92-5027-8562-5ede70a418a9','867502a7-7e92-5027-8562-5ede70a418a9','René Roy','','',NULL,NULL,1,1,1,1577883600,1577883600,800670868654429852);
INSERT INTO person VALUES(6,'d6a0605a-3074-59d2-b0c7-ce7a4114df96','d6a0605a-3074-59d2-b0c7-ce7a4114df96','Ida Frost','ida@kiln.example','',NULL,NULL,5,3,3,1577872800,1577880000,-552405405437028225);
INSERT INTO person VALUES(7,'7ba8219d-752e-5172-8a0e-94aa63cfd72d','7ba8219d-752e-5172-8a0e-94aa63cfd72d','Sam Smith','sam@fern.example','',NULL,NULL,1,1,1,1577869200,1577869200,2965455209385248683);
INSERT INTO person VALUES(8,'7b30b606-2bf0-507e-9531-f7d18cd5a37d','7b30b606-2bf0-507e-9531-f7d18cd5a37d','Sam Smith','sam@kiln.example','',NULL,NULL,1,1,1,1577865600,1577865600,8419354655522006318);
INSERT INTO person VALUES(10,'e49b3b60-d3cc-5f9f-933f-ca3f7cf3f70c','e49b3b60-d3cc-5f9f-933f-ca3f7cf3f70c','Ann Kerr','kerr@kiln.example','',NULL,NULL,2,2,2,1577858400,1577862000,1389933189249513968);
INSERT INTO person VALUES(11,'014b4b6f-d8ac-5e0e-bffd-b1b6e10f36b8','U1','Bo Hale','bo@kiln.example','bhale',NULL,NULL,5,4,3,1577840400,1577955600,-556371109883144453);
INSERT INTO person VALUES(16,'21c3eeaf-278b-5996-9d90-6e437ccb5996','21c3eeaf-278b-5996-9d90-6e437ccb5996','Odd �','odd@kiln.example','',NULL,NULL,1,1,0,1577840400,1577840400,6586295143449728206);
INSERT INTO person VALUES(17,'01000000-0700-0000-0000-000000000000','01000000-0700-0000-0000-000000000000','Mira K. Holt','mira@kiln.example','mholt',17,NULL,7,4,3,1577844000,1577869200,-2187496569601231246);
INSERT INTO person VALUES(24,'b3fbce84-a72b-5343-838c-a69ed0f8028c','b3fbce84-a72b-5343-838c-a69ed0f8028c','Eli Ward','eli@kiln.example','eli',NULL,24,2,4,2,1577840400,1709285460,6335775642848100778);
INSERT INTO person VALUES(25,'0a041588-cf99-5dd5-8866-3f07f47e0cc4','0a041588-cf99-5dd5-8866-3f07f47e0cc4','Fay Nunn','','fay',NULL,25,1,6,1,1709283660,1709285460,4292471270532485170);
INSERT INTO person VALUES(26,'936429dd-9e89-5524-a326-e2eff1d53dee','936429dd-9e89-5524-a326-e2eff1d53dee','Gus Roth','','gus',NULL,26,1,9,4,1709283660,1709285400,-6461524938286773416);
INSERT INTO person VALUES(29,'748613fa-f3e3-5c82-9f39-214038c93aac','748613fa-f3e3-5c82-9f39-214038c93aac','Mira Holt','m.h@fern.example','',NULL,NULL,1,1,1,1620033300,1620033300,370407870488824745);
CREATE TABLE suggestion (
  id         INTEGER PRIMARY KEY,
  account_id BIGINT NOT NULL,
  other_id   BIGINT NOT NULL,
  permille   BIGINT NOT NULL,
  pros       TEXT NOT NULL, -- a sentence a line
  cons       TEXT NOT NULL,
  digest     BIGINT NOT NULL
);
INSERT INTO suggestion VALUES(124554051603,29,19,897,replace('Both have the name "Mira Holt".\nThey use the same time zone.','\n',char(10)),'They have no project in common.',8984189375251216651);
CREATE TABLE warning (
  id         INTEGER PRIMARY KEY,
  account_id BIGINT,
  text       TEXT NOT NULL,
  digest     BIGINT NOT NULL
);
CREATE TABLE repeated_role (
  id      INTEGER PRIMARY KEY,
  project TEXT NOT NULL,
  fact_id BIGINT NOT NULL,
  name    TEXT NOT NULL,
  digest  BIGINT NOT NULL
);
INSERT INTO repeated_role VALUES(4103,'kiln',16,'reporter',-8792521610890852656);
INSERT INTO repeated_role VALUES(5127,'kiln',20,'reporter',-2564772217187245007);
CREATE TABLE email_resolution (
  email       TEXT PRIMARY KEY,
  login       TEXT NOT NULL,
  source      TEXT NOT NULL,
  resolved_at TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO email_resolution VALUES('bo@kiln.example','bhale','seed','2022-02-03T04:05:06.000000Z');
INSERT INTO email_resolution VALUES('mira@kiln.example','mholt','manual','2022-01-01T00:00:00.000000Z');
CREATE TABLE team (
  id            INTEGER PRIMARY KEY,
  team_id       TEXT NOT NULL,
  name          TEXT NOT NULL,
  alias         TEXT NOT NULL,
  parent_id     TEXT NOT NULL,
  sorting_index BIGINT NOT NULL,
  digest        BIGINT NOT NULL
);
INSERT INTO team VALUES(3874038210105081456,'1','Kiln','K','',0,1374817120042067145);
INSERT INTO team VALUES(7654341581103631223,'2','Glaze','','1',1,-1363586906153510823);
CREATE TABLE team_member (
  id      INTEGER PRIMARY KEY,
  team_id TEXT NOT NULL,
  user_id TEXT NOT NULL,
  digest  BIGINT NOT NULL
);
INSERT INTO team_member VALUES(50273944274386759,'2','U1',-295174751680891747);
CREATE TABLE pull (
  id           INTEGER PRIMARY KEY,
  repo         TEXT NOT NULL,
  number       BIGINT NOT NULL,
  node_id      TEXT NOT NULL,
  status       TEXT NOT NULL,
  merged_at    BIGINT NOT NULL,
  closed_at    BIGINT NOT NULL,
  merge_commit TEXT NOT NULL,
  head_commit  TEXT NOT NULL,
  base_branch  TEXT NOT NULL,
  head_branch  TEXT NOT NULL
);
INSERT INTO pull VALUES(41,'gitlab:GitlabProject:127.0.0.1:39915:5',1,'gid://gitlab/MergeRequest/201','MERGED',1709284200,0,'bb','aa','','');
INSERT INTO pull VALUES(45,'gitlab:GitlabProject:127.0.0.1:39915:5',2,'gid://gitlab/MergeRequest/202','OPEN',0,0,'','cc','','');
CREATE TABLE comment (
  id          INTEGER PRIMARY KEY,
  msg_id      BIGINT NOT NULL,
  kind        INTEGER NOT NULL,
  repo        TEXT NOT NULL,
  parent      TEXT NOT NULL,
  platform_id BIGINT NOT NULL,
  node_id     TEXT NOT NULL,
  state       TEXT NOT NULL
);
INSERT INTO comment VALUES(19,7992781417206437002,1,'','jira:JiraIssue:old.kiln.example:1',5,'','');
INSERT INTO comment VALUES(37,405195578917276747,1,'gitlab:GitlabProject:127.0.0.1:39915:5','gitlab:GitlabIssue:127.0.0.1:39915:101',501,'gid://gitlab/Note/501','');
INSERT INTO comment VALUES(38,4710437528196089874,1,'gitlab:GitlabProject:127.0.0.1:39915:5','gitlab:GitlabIssue:127.0.0.1:39915:101',503,'gid://gitlab/Note/503','');
INSERT INTO comment VALUES(42,2789968490593277721,3,'gitlab:GitlabProject:127.0.0.1:39915:5','gitlab:GitlabMergeRequest:127.0.0.1:39915:201',513,'gid://gitlab/Note/513','APPROVED');
INSERT INTO comment VALUES(43,2807726745402547129,1,'gitlab:GitlabProject:127.0.0.1:39915:5','gitlab:GitlabMergeRequest:127.0.0.1:39915:201',511,'gid://gitlab/Note/511','');
INSERT INTO comment VALUES(44,2946385191832891728,2,'gitlab:GitlabProject:127.0.0.1:39915:5','gitlab:GitlabMergeRequest:127.0.0.1:39915:201',512,'gid://gitlab/DiffNote/512','');
CREATE TABLE run (
  id              INTEGER PRIMARY KEY,
  repo            TEXT NOT NULL,
  repo_url        TEXT NOT NULL,
  name            TEXT NOT NULL,
  result          TEXT NOT NULL,
  status          TEXT NOT NULL,
  original_result TEXT NOT NULL,
  original_status TEXT NOT NULL,
  environment     TEXT NOT NULL,
  commit_sha      TEXT NOT NULL,
  branch          TEXT NOT NULL,
  pipeline        TEXT NOT NULL,
  started_at      BIGINT NOT NULL,
  finished_at     BIGINT NOT NULL,
  running_ms      BIGINT NOT NULL, -- 0 if the service gives none
  queued_ms       BIGINT NOT NULL,
  child           INTEGER NOT NULL
);
INSERT INTO run VALUES(46,'gitlab:GitlabProject:127.0.0.1:39915:5','http://127.0.0.1:39915/Kiln/Oven','','SUCCESS','DONE','','success','','bb','main','',1709284800,1709284920,90000,0,0);
INSERT INTO run VALUES(47,'gitlab:GitlabProject:127.0.0.1:39915:5','http://127.0.0.1:39915/Kiln/Oven','','','IN_PROGRESS','','running','','cc','','',0,0,0,0,1);
INSERT INTO run VALUES(48,'gitlab:GitlabProject:127.0.0.1:39915:5','http://127.0.0.1:39915/Kiln/Oven','ship','SUCCESS','DONE','','success','production','bb','main','gitlab:GitlabPipeline:127.0.0.1:39915:301',0,1709285400,0,0,0);
INSERT INTO run VALUES(49,'gitlab:GitlabProject:127.0.0.1:39915:5','http://127.0.0.1:39915/Kiln/Oven','production','FAILURE','DONE','','failed','production','bb','','',0,1709285460,0,0,0);
INSERT INTO run VALUES(50,'gitlab:GitlabProject:127.0.0.1:39915:5','http://127.0.0.1:39915/Kiln/Oven','staging','','OTHER','','blocked','staging','cc','','',0,0,0,0,0);
CREATE TABLE mail (
  id                INTEGER PRIMARY KEY,
  -- What the archive gave.
  message_id        TEXT NOT NULL,
  platform_msg_id   BIGINT NOT NULL, -- the hash of message_id, which a view cannot compute
  fullness          BIGINT NOT NULL, -- decides between copies of one message in one source
  from_header       TEXT NOT NULL,
  sender_email      TEXT NOT NULL,
  sender            BIGINT,          -- an account
  archive           TEXT NOT NULL,
  list_address      TEXT NOT NULL,
  list_id           TEXT NOT NULL,
  in_reply_to       TEXT NOT NULL,
  thread_root       TEXT NOT NULL,
  patch_attached    INTEGER NOT NULL,
  -- What the rules derived from that.
  has_patch         INTEGER NOT NULL,
  class             TEXT NOT NULL,
  class_source      TEXT NOT NULL,
  class_rule        TEXT NOT NULL,
  notice_key        TEXT NOT NULL,
  notice_action     TEXT NOT NULL,
  notice_title      TEXT NOT NULL,
  notice_host       TEXT NOT NULL,
  notice_comment_id BIGINT NOT NULL,
  notice_actor      TEXT NOT NULL,
  mirror_node_id    TEXT NOT NULL,
  mirror_repo       TEXT NOT NULL,
  mirror_kind       TEXT NOT NULL,
  mirror_number     BIGINT NOT NULL,
  mirror_url        TEXT NOT NULL,
  mirror_login      TEXT NOT NULL,
  clean_rule        TEXT NOT NULL,
  -- The long values come last, so that SQLite need not read past them.
  reference_ids     TEXT NOT NULL, -- as given, separated by spaces
  clean_text        TEXT           -- derived; NULL if it is the raw text
);
INSERT INTO mail VALUES(16,'JIRA.1@old.kiln.example',7914601916331404807,2656708954612,'"Mira Holt (Jira)" <jira@old.kiln.example>','jira@old.kiln.example',18,'mbox','dev@kiln.example','','','',0,0,'issue_event','subject','mc-1','KILN-1','Created','A crack','old.kiln.example',0,'Mira Holt','','','',0,'','','qs-w1','',NULL);
INSERT INTO mail VALUES(17,'2@kiln.example',4716409438545763941,2320342475462,'Bo Hale <bo@kiln.example>','bo@kiln.example',20,'mbox','dev@kiln.example','','JIRA.1@old.kiln.example','JIRA.1@old.kiln.example',0,0,'discuss','default','mc-1','','','','',0,'','','','',0,'','','qs-w1','','erased-9e1cb00665 saw it too.');
INSERT INTO mail VALUES(51,'3@fern.example',3184120238094543671,694416386805,'Mira Holt <m.h@fern.example>','m.h@fern.example',29,'maildir','','','','',0,0,'discuss','default','mc-1','','','','',0,'','','','',0,'','','qs-w1','',NULL);
CREATE TABLE issue (
  id          INTEGER PRIMARY KEY,
  repo        TEXT NOT NULL,
  platform_id BIGINT NOT NULL,
  number      BIGINT NOT NULL,
  node_id     TEXT NOT NULL,
  key         TEXT NOT NULL,
  former_keys TEXT NOT NULL, -- separated by spaces
  closed      INTEGER NOT NULL,
  closed_at   BIGINT NOT NULL
);
INSERT INTO issue VALUES(18,'',1,1,'','KILN-1','',0,0);
INSERT INTO issue VALUES(20,'',10001,1,'','KILN-1','',0,0);
INSERT INTO issue VALUES(36,'gitlab:GitlabProject:127.0.0.1:39915:5',101,1,'gid://gitlab/Issue/101','','',1,1709283660);
INSERT INTO issue VALUES(39,'gitlab:GitlabProject:127.0.0.1:39915:5',102,2,'gid://gitlab/Issue/102','','',1,1709283720);
INSERT INTO issue VALUES(40,'gitlab:GitlabProject:127.0.0.1:39915:5',103,3,'gid://gitlab/Issue/103','','',0,0);
CREATE TABLE ticket_basis (
  project TEXT PRIMARY KEY,
  basis   TEXT NOT NULL
);
INSERT INTO ticket_basis VALUES('fern','7.2 map[old.kiln.example:kiln.atlassian.net]tk-v1');
INSERT INTO ticket_basis VALUES('kiln','2.2 3.2 4.2 6.6 1.2 5.2 map[old.kiln.example:kiln.atlassian.net]tk-v1');
CREATE TABLE ticket (
  id              INTEGER PRIMARY KEY, -- the public issue_id
  project         TEXT NOT NULL,
  lead_id         BIGINT NOT NULL, -- the fact that describes it best
  source          TEXT NOT NULL,
  key             TEXT,
  platform_id     BIGINT NOT NULL,
  number          BIGINT NOT NULL,
  jira_id         BIGINT,
  title           TEXT NOT NULL,
  closed          INTEGER NOT NULL,
  created_at      BIGINT NOT NULL,
  updated_at      BIGINT NOT NULL,
  closed_at       BIGINT NOT NULL,
  jira_updated_at BIGINT NOT NULL,
  state_mail_id   BIGINT,
  reporter_id     BIGINT,
  closer_id       BIGINT,
  comments        BIGINT NOT NULL,
  digest          BIGINT NOT NULL
);
INSERT INTO ticket VALUES(803159082052172820,'kiln',20,'JIRA API','KILN-1',-7819187391948991153,1,10001,'A crack',0,1577869200,0,0,0,NULL,21,NULL,3,6707182530536637897);
INSERT INTO ticket VALUES(1666766468405305647,'kiln',39,'GitLab API',NULL,102,2,NULL,'Item 102',1,1709283720,1709283720,1709283720,0,NULL,27,26,0,-7706677633382387178);
INSERT INTO ticket VALUES(3386658883159161365,'kiln',36,'GitLab API',NULL,101,1,NULL,'Item 101',1,1709283660,1709283660,1709283660,0,NULL,24,25,2,286143401548868005);
INSERT INTO ticket VALUES(5844261500680809108,'kiln',40,'GitLab API',NULL,103,3,NULL,'',0,1709283720,1709283720,0,0,NULL,26,NULL,0,8399134683775669330);
CREATE TABLE ticket_link (
  id        INTEGER PRIMARY KEY, -- the fact of a comment or mail
  project   TEXT NOT NULL,
  ticket_id BIGINT,
  pull_id   BIGINT,
  twin_id   BIGINT, -- the comment that a notification announces
  bridged   INTEGER NOT NULL,
  digest    BIGINT NOT NULL
);
INSERT INTO ticket_link VALUES(16,'kiln',803159082052172820,NULL,NULL,1,5127303071992273278);
INSERT INTO ticket_link VALUES(17,'kiln',803159082052172820,NULL,NULL,1,685542883630873634);
INSERT INTO ticket_link VALUES(19,'kiln',803159082052172820,NULL,NULL,1,2169994180417474908);
INSERT INTO ticket_link VALUES(37,'kiln',3386658883159161365,NULL,NULL,1,-4676401977352162915);
INSERT INTO ticket_link VALUES(38,'kiln',3386658883159161365,NULL,NULL,1,-9182104776544962294);
CREATE TABLE ticket_tie (
  id         INTEGER PRIMARY KEY,
  project    TEXT NOT NULL,
  type       TEXT NOT NULL,
  account_id BIGINT NOT NULL,
  other_id   BIGINT NOT NULL,
  key        TEXT NOT NULL,
  detail     TEXT NOT NULL,
  records    BIGINT NOT NULL,
  ref        TEXT NOT NULL,
  digest     BIGINT NOT NULL
);
INSERT INTO ticket_tie VALUES(2646588955724688905,'kiln','cited-ticket',15,21,'KILN-1','reporter',2,'bd5fcfd92a5d9bba0ad157046168b3ea96a9dd94',965017694561134888);
INSERT INTO ticket_tie VALUES(3513135799717662738,'kiln','cited-ticket',15,22,'KILN-1','author',2,'bd5fcfd92a5d9bba0ad157046168b3ea96a9dd94',-8734296365791439180);
INSERT INTO ticket_tie VALUES(6811743591969886650,'kiln','moved-reporter',21,23,'KILN-1','',1,'jira:JiraIssue:kiln.atlassian.net:10001',8134902018159853774);
INSERT INTO ticket_tie VALUES(8126759777229223769,'kiln','cited-ticket',15,23,'KILN-1','reporter',2,'bd5fcfd92a5d9bba0ad157046168b3ea96a9dd94',-5958983780421476871);
CREATE TABLE heal_ledger (
  step         TEXT PRIMARY KEY,
  version      TEXT NOT NULL,
  position     BIGINT NOT NULL,
  completed_at BIGINT NOT NULL
);
INSERT INTO heal_ledger VALUES('quotes','qs-w1',0,1799088220);
INSERT INTO heal_ledger VALUES('tickets','mc-1/tk-v1',0,1799088220);
INSERT INTO heal_ledger VALUES('identities','2.1/64f6da5d3b64a803',0,1799088220);
INSERT INTO heal_ledger VALUES('erasure','1799088221738291801',0,1799088221);
CREATE TABLE address_miss (
  host      TEXT NOT NULL,
  digest    BIGINT NOT NULL,
  by_commit INTEGER NOT NULL, -- a commit was asked about, and not only the search
  asked_at  BIGINT NOT NULL,  -- Unix microseconds
  PRIMARY KEY (host, digest)
) WITHOUT ROWID;
INSERT INTO address_miss VALUES('127.0.0.1:39915',49276530931979483,1,1799088220581400);
INSERT INTO address_miss VALUES('127.0.0.1:39915',654668676560306035,1,1799088220594286);
INSERT INTO address_miss VALUES('127.0.0.1:39915',2208703197610494516,1,1799088220594286);
INSERT INTO address_miss VALUES('127.0.0.1:39915',2528887333025335204,1,1799088220581400);
INSERT INTO address_miss VALUES('127.0.0.1:39915',3191667662223040823,1,1799088220581400);
INSERT INTO address_miss VALUES('127.0.0.1:39915',3681353288527526715,1,1799088220581400);
INSERT INTO address_miss VALUES('127.0.0.1:39915',4020960442033372217,1,1799088220594286);
INSERT INTO address_miss VALUES('127.0.0.1:39915',4751239584729813696,1,1799088220581400);
INSERT INTO address_miss VALUES('127.0.0.1:39915',6055499859330304345,1,1799088220581400);
INSERT INTO address_miss VALUES('127.0.0.1:39915',6798914801608470960,1,1799088220581400);
INSERT INTO address_miss VALUES('127.0.0.1:39915',6906402723609557710,1,1799088220594286);
INSERT INTO address_miss VALUES('127.0.0.1:39915',7630527515131683100,1,1799088220581400);
INSERT INTO address_miss VALUES('127.0.0.1:39915',8357231436057246493,1,1799088220594286);
INSERT INTO address_miss VALUES('127.0.0.1:39915',8771829464313262935,1,1799088220581400);
CREATE TABLE token (
  hash       TEXT PRIMARY KEY, -- SHA-256 of the secret, in hex
  name       TEXT NOT NULL,
  access     TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  revoked_at BIGINT NOT NULL DEFAULT 0
);
INSERT INTO token VALUES('ee36b3c01503b1d48927c07896a5ebf9230aabe8fc5846f499611634f3cfb8cb','tess','curator',1799088221,0);
INSERT INTO token VALUES('ff3f94b253f656bd66551dc732c319dd7d7db9ccac315899d7ffa0adb450381b','dashboard','read-only',1799088221,1799088221);
CREATE TABLE schedule (
  every         BIGINT NOT NULL, -- 0 is off
  waiting_since BIGINT NOT NULL,
  awaited       BIGINT NOT NULL  -- the value of state.changes that has waited for the resolver since then
);
INSERT INTO schedule VALUES(3600000,0,0);
CREATE TABLE task (
  id         INTEGER PRIMARY KEY, -- its lock
  started_at BIGINT NOT NULL,
  ended_at   BIGINT NOT NULL, -- 0 while it runs, and after it was cut short
  attempts   BIGINT NOT NULL  -- since it last succeeded
);
CREATE TABLE figures (
  body TEXT NOT NULL
);
INSERT INTO figures VALUES('{"Census":{"sources":0,"accounts":{"bot":2,"deleted":1,"human":29,"relay":1},"signatures":16,"unlinked":0,"people":13,"suggestions":1},"BySource":{"1":{"people":10,"by_people":14,"automated":1,"unassigned":0},"2":{"people":1,"by_people":1,"automated":0,"unassigned":0},"3":{"people":2,"by_people":1,"automated":0,"unassigned":0},"4":{"people":0,"by_people":0,"automated":0,"unassigned":0},"5":{"people":0,"by_people":0,"automated":0,"unassigned":0},"6":{"people":3,"by_people":6,"automated":1,"unassigned":0},"7":{"people":1,"by_people":1,"automated":0,"unassigned":0},"8":{"people":0,"by_people":0,"automated":0,"unassigned":0}},"Active":{"600":10,"616":1,"650":3},"Systems":["devlake","git","github","gitlab","jira","mail","roster","sortinghat"]}');
CREATE TABLE finder (
  id      INTEGER PRIMARY KEY,
  digest  BIGINT NOT NULL,
  entries BLOB NOT NULL
);
INSERT INTO finder VALUES(0,1011257656422238989,X'0202020202e0cfe5e00b646769743a5369676e61747572653a62376635323464342d316161342d356439652d623739652d6666383164623337643932340a68756d616e066769740c006b696c6e00766572617365642d396531636230303636352d34373962663766320030303663653666666565633138323266406572617365642e696e76616c6964004862376635323464342d316161342d356439652d623739652d666638316462333764393234040000000000646769743a5369676e61747572653a63383961356134352d653164642d353034652d623437372d33363833626462646361666206626f74066769740c006b696c6e004672656c656173652068656c7065720068656c706572406b696c6e2e6578616d706c6500000606020202a0dfe4e00b646769743a5369676e61747572653a38363735303261372d376539322d353032372d383536322d3565646537306134313861390a68756d616e066769740c006b696c6e003672656e6520726f79006465736b406b696c6e2e6578616d706c65004838363735303261372d376539322d353032372d383536322d356564653730613431386139080c00000000646769743a5369676e61747572653a66616639326666652d323537662d353731352d386232312d3661393931666661326532360a68756d616e066769740c006b696c6e003a6964612066726f73740066726f737440636c61792e6578616d706c6500000a0c00000000646769743a5369676e61747572653a38653962623332302d373661372d353835632d623465312d6263316565343465613938390a68756d616e066769740c006b696c6e002e736e6f7700736e6f7740636c75622e6578616d706c6500000c0c0a060680a7e4e00b646769743a5369676e61747572653a64366130363035612d333037342d353964322d623063372d6365376134313134646639360a68756d616e066769740c006b696c6e00366964612066726f737400696461406b696c6e2e6578616d706c65004864366130363035612d333037342d353964322d623063372d6365376134313134646639360e0e020202a0fee2e00b646769743a5369676e61747572653a37626138323139642d373532652d353137322d386130652d3934616136336366643732640a68756d616e066769740c006b696c6e003673616d20736d6974680073616d406665726e2e6578616d706c65004837626138323139642d373532652d353137322d386130652d393461613633636664373264101002020280c6e2e00b646769743a5369676e61747572653a37623330623630362d326266302d353037652d393533312d6637643138636435613337640a68756d616e066769740c006b696c6e003673616d20736d6974680073616d406b696c6e2e6578616d706c65004837623330623630362d326266302d353037652d393533312d663764313863643561333764121400000000646769743a5369676e61747572653a65333866666136662d626232362d353764662d613266652d6131326630346466653636340a68756d616e066769740c006b696c6e0038746f766520636172720063617272406665726e2e6578616d706c6500001414040404e08de2e00b646769743a5369676e61747572653a65343962336236302d643363632d356639662d393333662d6361336637636633663730630a68756d616e066769740c006b696c6e0036616e6e206b657272006b657272406b696c6e2e6578616d706c65004865343962336236302d643363632d356639662d393333662d63613366376366336637306316160a0608a0c4ede00b646769743a5369676e61747572653a30313462346236662d643861632d356530652d626666642d6231623665313066333662380a68756d616e066769740c006b696c6e003a626f2068616c6500626f406b696c6e2e6578616d706c65006268616c654830313462346236662d643861632d356530652d626666642d623162366531306633366238182200000000646769743a5369676e61747572653a35363733393436622d353334342d356261362d623737392d3265366263646335373138660a68756d616e066769740c006b696c6e00546d697261006d69726140686f6d652e6578616d706c65006d686f6c74006d697261206b2e20686f6c7400001a2200000000646769743a5369676e61747572653a35363862313132322d326261302d356431352d393935652d3265306332646238363433380a68756d616e066769740c006b696c6e00786d2e20686f6c7400372b6d686f6c744075736572732e6e6f7265706c792e6769746875622e636f6d006d686f6c74006d697261206b2e20686f6c7400001c2200000000646769743a5369676e61747572653a34633662666637362d396164312d353333392d383365662d3866326638313937396539340a68756d616e066769740c006b696c6e005e6d69726120686f6c74006d697261406b696c6e2e6578616d706c65006d686f6c74006d697261206b2e20686f6c7400001e3000000000646769743a5369676e61747572653a33313332323836642d343166372d353766642d623162662d3030386130366366373133610a68756d616e066769740c006b696c6e0034656c69207761726400656c69406b696c6e2e6578616d706c6500002020020002a0bcdfe00b646769743a5369676e61747572653a32316333656561662d323738622d353939362d396439302d3665343337636362353939360a68756d616e066769740c006b696c6e00326f646420efbfbd006f6464406b696c6e2e6578616d706c65004832316333656561662d323738622d353939362d396439302d36653433376363623539393622220e0608a0fee2e00b306769746875623a4769746875624163636f756e743a313a370a68756d616e0c676974687562002a00006d686f6c74006d697261206b2e20686f6c74004830313030303030302d303730302d303030302d303030302d303030303030303030303030240000000000606d61696c3a53656e6465723a35376532613136352d653961632d353139662d616336352d6564323832306534386632330a72656c6179086d61696c0c006b696c6e004e6d69726120686f6c7420286a69726129006a697261406f6c642e6b696c6e2e6578616d706c650000262200000000606d61696c3a53656e6465723a32323131316561392d666564652d353762352d626633632d6139356565393762383938300a68756d616e086d61696c0c006b696c6e00326d69726120686f6c740000006d697261206b2e20686f6c740000281600000000606d61696c3a53656e6465723a32363661373235352d316331362d353130342d393133392d6262343962343765323030330a68756d616e086d61696c0c006b696c6e003a626f2068616c6500626f406b696c6e2e6578616d706c65006268616c65002a22000000004e6a6972613a4a6972614163636f756e743a6f6c642e6b696c6e2e6578616d706c653a6d686f6c740a68756d616e086a6972610c006b696c6e003c6d69726120686f6c7400006d686f6c74006d697261206b2e20686f6c7400002c16000000004e6a6972613a4a6972614163636f756e743a6f6c642e6b696c6e2e6578616d706c653a6268616c650a68756d616e086a6972610c006b696c6e001c626f2068616c6500006268616c65002e22000000005a6a6972613a4a6972614163636f756e743a6b696c6e2e61746c61737369616e2e6e65743a3535373035383a61610a68756d616e086a6972610c006b696c6e00286d696d690000006d697261206b2e20686f6c7400003030040408a8818dde0c4c6769746c61623a4769746c61624163636f756e743a3132372e302e302e313a33393931353a310a68756d616e0c6769746c61620c006b696c6e003a656c69207761726400656c69406b696c6e2e6578616d706c6500656c694862336662636538342d613732622d353334332d383338632d613639656430663830323863323202020ca8818dde0c4c6769746c61623a4769746c61624163636f756e743a3132372e302e302e313a33393931353a320a68756d616e0c6769746c61620c006b696c6e001a666179206e756e6e00006661794830613034313538382d636639392d356464352d383836362d3366303766343765306363343434020812b0808dde0c4c6769746c61623a4769746c61624163636f756e743a3132372e302e302e313a33393931353a330a68756d616e0c6769746c61620c006b696c6e001a67757320726f746800006775734839333634323964642d396538392d353532342d613332362d653265666631643533646565360000000000586769746c61623a4769746c61624163636f756e743a3132372e302e302e313a33393931353a64656c657465640e64656c657465640c6769746c61620c006b696c6e00040000003800000000004c6769746c61623a4769746c61624163636f756e743a3132372e302e302e313a33393931353a3406626f740c6769746c61620c006b696c6e0012000073686970706572003a3a020202a8fcfd880c606d61696c3a53656e6465723a37343836313366612d663365332d356338322d396633392d3231343033386339336161630a68756d616e086d61696c0c006665726e00366d69726120686f6c74006d2e68406665726e2e6578616d706c65004837343836313366612d663365332d356338322d396633392d3231343033386339336161633c16000000001c726f737465723a557365723a55310a68756d616e0c726f737465720030626f2068616c6500626f406b696c6e2e6578616d706c65000040160000000028746170643a546170644163636f756e743a313a370a68756d616e0e6465766c616b650038626f2068616c650068616c6540636c75622e6578616d706c6500626f00420c000000002c736f7274696e676861743a4964656e746974793a61310a68756d616e14736f7274696e6768617400366964612066726f737400696461406b696c6e2e6578616d706c650000440c000000002c736f7274696e676861743a4964656e746974793a61320a68756d616e14736f7274696e67686174002e736e6f7700736e6f7740636c75622e6578616d706c650000');
CREATE TABLE affiliation (
  id           INTEGER PRIMARY KEY,
  project      TEXT NOT NULL, -- empty for all
  from_at      BIGINT NOT NULL,
  until_at     BIGINT NOT NULL,    -- exclusive
  organization TEXT NOT NULL,
  rule         TEXT NOT NULL,
  decision     BIGINT,
  via_id       BIGINT,             -- the account whose address tells
  digest       BIGINT NOT NULL
);
INSERT INTO affiliation VALUES(3145728,'',-9223372036854775808,9223372036854775807,'Kiln','domain',13,3,4685327870109377821);
INSERT INTO affiliation VALUES(4194304,'',-9223372036854775808,9223372036854775807,'Moss','undated_import',18,NULL,1027480536896150728);
INSERT INTO affiliation VALUES(5242880,'',-9223372036854775808,9223372036854775807,'Moss','undated_import',18,NULL,2148902564862333604);
INSERT INTO affiliation VALUES(6291456,'',-9223372036854775808,9223372036854775807,'Kiln','domain',13,6,-7501103259992005749);
INSERT INTO affiliation VALUES(7340032,'',-9223372036854775808,9223372036854775807,'fern.example','shared_domain',NULL,7,7828854543205668304);
INSERT INTO affiliation VALUES(8388608,'',-9223372036854775808,9223372036854775807,'Kiln','domain',13,8,1212317385590867614);
INSERT INTO affiliation VALUES(9437184,'',-9223372036854775808,9223372036854775807,'Fern','undated_import',17,NULL,-6625599508721437223);
INSERT INTO affiliation VALUES(10485760,'',-9223372036854775808,9223372036854775807,'Kiln','domain',13,10,7474131302922628424);
INSERT INTO affiliation VALUES(11534336,'',1546300800,1640995200,'Fern','decision',15,NULL,-5771381310454186295);
INSERT INTO affiliation VALUES(12582912,'',1577836800,1577923200,'Kiln','work_address',NULL,14,8408867517834220752);
INSERT INTO affiliation VALUES(13631488,'',1577836800,1577923200,'Kiln','work_address',NULL,14,-4227956277574058991);
INSERT INTO affiliation VALUES(14680064,'',-9223372036854775808,9223372036854775807,'Kiln','domain',13,14,-5742652013524135441);
INSERT INTO affiliation VALUES(15728640,'',-9223372036854775808,9223372036854775807,'Kiln','domain',13,15,6146163109742682974);
INSERT INTO affiliation VALUES(16777216,'',-9223372036854775808,9223372036854775807,'Kiln','domain',13,16,5843754037141097978);
INSERT INTO affiliation VALUES(20971520,'',1546300800,1640995200,'Fern','decision',15,NULL,986778069954403274);
INSERT INTO affiliation VALUES(22020096,'',1577836800,1577923200,'Kiln','work_address',NULL,14,-1083127790965310851);
INSERT INTO affiliation VALUES(23068672,'',1546300800,1640995200,'Fern','decision',15,NULL,-4913283662184409387);
INSERT INTO affiliation VALUES(30408704,'',-9223372036854775808,9223372036854775807,'fern.example','shared_domain',NULL,29,4255404113801103432);
CREATE TABLE employment (
  id           INTEGER PRIMARY KEY,
  project      TEXT NOT NULL,
  from_day     TEXT NOT NULL,
  until_day    TEXT NOT NULL, -- exclusive
  organization TEXT NOT NULL,
  rule         TEXT NOT NULL,
  decision     BIGINT NOT NULL,
  tool         TEXT NOT NULL,
  origin       TEXT NOT NULL,
  digest       BIGINT NOT NULL
);
INSERT INTO employment VALUES(6291456,'','','','Moss','undated_import',18,'sortinghat','hat.json, individual a1',-8143881187311608259);
INSERT INTO employment VALUES(10485760,'','','','Fern','undated_import',17,'gitdm','email-map:1',-1467457680967700447);
INSERT INTO employment VALUES(11534336,'','2019-01-01','2022-01-01','Fern','decision',15,'','',4202474756122506502);
CREATE TABLE preference (
  id          INTEGER PRIMARY KEY, -- the person
  name        TEXT NOT NULL,
  email       TEXT NOT NULL,
  folded_name TEXT NOT NULL,
  address     TEXT NOT NULL,
  decision    BIGINT NOT NULL,
  digest      BIGINT NOT NULL
);
INSERT INTO preference VALUES(17,'Mira K. Holt','','mira k. holt','',16,-6571668921111984864);
CREATE TABLE erased (
  digest      BIGINT NOT NULL,
  alias       TEXT NOT NULL,
  reach       INTEGER NOT NULL,
  hint        INTEGER NOT NULL,
  words       INTEGER NOT NULL,
  replacement TEXT NOT NULL,
  learned     INTEGER NOT NULL,
  PRIMARY KEY (digest, alias, reach)
) WITHOUT ROWID;
INSERT INTO erased VALUES(-8348538701882936628,'erased-9e1cb00665',0,0,0,'',0);
INSERT INTO erased VALUES(-7521943405111405028,'erased-9e1cb00665',2,15125,2,'',0);
INSERT INTO erased VALUES(-5934022910881994672,'erased-9e1cb00665',3,58774,2,'',0);
INSERT INTO erased VALUES(-3109294350655833545,'erased-9e1cb00665',3,931,5,'',0);
INSERT INTO erased VALUES(-1382839282595887480,'erased-9e1cb00665',0,0,0,'b7f524d4-1aa4-5d9e-b79e-ff81db37d924',0);
INSERT INTO erased VALUES(-1241096861687268819,'erased-9e1cb00665',2,15125,1,'',0);
INSERT INTO erased VALUES(2565134888339766456,'erased-9e1cb00665',0,58774,1,'',0);
INSERT INTO erased VALUES(2787117661990523447,'erased-9e1cb00665',3,12924,1,'',0);
CREATE TABLE erasure_secret (
  secret TEXT NOT NULL
);
INSERT INTO erasure_secret VALUES('WE4ZY752LFSEANLQ4A4TYZBYNZ');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('whodid_migration',14);
CREATE INDEX account_by_public_id ON account  (public_id);
CREATE INDEX account_by_address ON account  (address);
CREATE INDEX account_by_name ON account  (folded_name);
CREATE INDEX account_stale ON account (id) WHERE stale = 1;
CREATE INDEX sighting_by_account ON sighting (account_id);
CREATE INDEX sighting_by_value ON sighting  (folded);
CREATE INDEX fact_by_ref ON fact (ref);
CREATE INDEX role_by_account ON role (account_id, occurred_at);
CREATE INDEX step_by_action ON step (action);
CREATE INDEX standing_by_person ON standing (person_id);
CREATE INDEX standing_by_cntrb_id ON standing (cntrb_id);
CREATE INDEX standing_by_login ON standing  (lower(login)) WHERE login <> '';
CREATE INDEX person_by_activity ON person (authored DESC, activities DESC, cntrb_id);
CREATE INDEX suggestion_by_score ON suggestion (permille);
CREATE INDEX suggestion_by_account ON suggestion (account_id);
CREATE INDEX suggestion_by_other ON suggestion (other_id);
CREATE INDEX repeated_role_by_fact ON repeated_role (fact_id, name);
CREATE INDEX repeated_role_by_project ON repeated_role (project);
CREATE INDEX email_resolution_by_login ON email_resolution (login);
CREATE INDEX run_by_success ON run (repo, environment, result, finished_at);
CREATE INDEX mail_about_tickets ON mail (id) WHERE notice_key <> '' OR class = 'github_mirror';
CREATE INDEX ticket_by_project ON ticket (project);
CREATE INDEX ticket_by_key ON ticket  (key);
CREATE INDEX ticket_link_by_project ON ticket_link (project);
CREATE INDEX ticket_link_by_ticket ON ticket_link (ticket_id);
CREATE INDEX ticket_tie_by_project ON ticket_tie (project);
CREATE INDEX issue_by_repo_number ON issue (repo, number);
CREATE INDEX pull_by_repo_number ON pull (repo, number);
CREATE UNIQUE INDEX token_by_name ON token (name) WHERE revoked_at = 0;
CREATE INDEX fact_by_source ON fact (source_id, kind);
CREATE VIEW sources AS
SELECT location, kind, project, 1 - disabled AS enabled, strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(last_run_at, 0), 'unixepoch') AS last_run_at, last_error, notes
FROM source;
CREATE VIEW accounts AS
SELECT a.public_id AS id, a.email, a.name AS full_name,
       CASE WHEN a.system IN ('git', 'mail', 'jira') OR s.login = '' THEN a.name ELSE s.login END AS user_name,
       a.avatar_url, a.organization, strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(a.created_at, 0), 'unixepoch') AS created_date, 0 AS status,
       a.system AS source, s.kind, s.cntrb_id, s.method AS match_method
FROM account a JOIN standing s ON s.id = a.id;
CREATE VIEW users AS
SELECT user_id AS id, email, name FROM person;
CREATE VIEW user_accounts AS
SELECT p.user_id, a.public_id AS account_id
FROM standing s JOIN account a ON a.id = s.id JOIN person p ON p.id = s.person_id;
CREATE VIEW commits AS
SELECT f.ref AS sha, f.body AS message,
       a.name AS author_name, a.email AS author_email, a.public_id AS author_id,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(f.created_at, 0), 'unixepoch') AS authored_date,
       c.name AS committer_name, c.email AS committer_email, c.public_id AS committer_id,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(f.updated_at, 0), 'unixepoch') AS committed_date,
       CAST(NULL AS BIGINT) AS additions, CAST(NULL AS BIGINT) AS deletions, CAST(NULL AS BIGINT) AS dev_eq
FROM fact f
JOIN role ra ON ra.fact_id = f.id AND ra.name = 'author' JOIN account a ON a.id = ra.account_id
JOIN role rc ON rc.fact_id = f.id AND rc.name = 'committer' JOIN account c ON c.id = rc.account_id
WHERE f.kind = 'commit' AND f.counted = 1;
CREATE VIEW contributors AS
SELECT a.uuid AS cntrb_id,
       COALESCE(p.login, '') AS cntrb_login,
       COALESCE(p.email, a.email) AS cntrb_email,
       COALESCE(p.email, a.email) AS cntrb_canonical,
       COALESCE(p.name, a.name) AS cntrb_full_name,
       a.organization AS cntrb_company, a.location AS cntrb_location,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(a.created_at, 0), 'unixepoch') AS cntrb_created_at,
       CASE WHEN p.id IS NULL THEN 1 ELSE 0 END AS cntrb_deleted,
       CASE WHEN p.id IS NULL THEN s.cntrb_id END AS merged_into,
       CAST(CASE WHEN gh.key <> '' AND ltrim(gh.key, '0123456789') = '' THEN gh.key END AS BIGINT) AS gh_user_id, ghs.login AS gh_login, gh.node_id AS gh_node_id, gh.type AS gh_type,
       CAST(CASE WHEN gl.key <> '' AND ltrim(gl.key, '0123456789') = '' THEN gl.key END AS BIGINT) AS gl_id, gls.login AS gl_username, gl.name AS gl_full_name
FROM standing s JOIN account a ON a.id = s.id
LEFT JOIN person p ON p.id = s.id
LEFT JOIN account gh ON gh.id = p.github_id AND ltrim(gh.key, '0123456789') = ''
LEFT JOIN standing ghs ON ghs.id = gh.id
LEFT JOIN account gl ON gl.id = p.gitlab_id AND ltrim(gl.key, '0123456789') = ''
LEFT JOIN standing gls ON gls.id = gl.id
WHERE s.person_id IS NOT NULL;
CREATE VIEW contributors_aliases AS
SELECT s.cntrb_id, s.alias AS alias_email, p.email AS canonical_email, 1 AS cntrb_active,
       s.method AS tool_source, a.system AS data_source
FROM standing s JOIN account a ON a.id = s.id JOIN person p ON p.id = s.person_id
WHERE s.alias IS NOT NULL;
CREATE VIEW links AS
SELECT a.public_id AS account_id, b.public_id AS other_account_id, s.cntrb_id, s.rule, s.reason, s.evidence
FROM standing s JOIN account a ON a.id = s.id JOIN account b ON b.id = s.linked_id;
CREATE VIEW suggestions AS
SELECT a.public_id AS account_id, b.public_id AS other_account_id,
       CAST(g.permille AS DOUBLE PRECISION) / 1000 AS score,
       replace(g.pros, '
', ' ') AS reason, replace(g.cons, '
', ' ') AS against
FROM suggestion g JOIN account a ON a.id = g.account_id JOIN account b ON b.id = g.other_id;
CREATE VIEW decisions AS
SELECT d.number AS id, d.action, d.summary, d.decided_by, strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(d.decided_at / 1000000, 0), 'unixepoch') AS decided_at,
       d.reason, d.undoes, u.number AS undone_by
FROM decision d LEFT JOIN decision u ON u.undoes = d.number;
CREATE VIEW teams AS
SELECT team_id AS id, name, alias, parent_id, sorting_index FROM team;
CREATE VIEW team_users AS
SELECT team_id, user_id FROM team_member;
CREATE VIEW pull_requests AS
SELECT replace(f.ref, ':' || o.host || o.scope || ':', ':' || o.connection ||
		CASE WHEN o.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = o.host AND sibling.scope NOT IN ('', o.scope))
		     THEN o.scope ELSE '' END || ':') AS id, replace(p.repo, ':' || o.host || o.scope || ':', ':' || o.connection ||
		CASE WHEN o.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = o.host AND sibling.scope NOT IN ('', o.scope))
		     THEN o.scope ELSE '' END || ':') AS base_repo_id, p.number AS pull_request_key,
       f.title, f.body AS description, f.url, p.status,
       a.public_id AS author_id, COALESCE(NULLIF(a.login, ''), a.name) AS author_name,
       (SELECT h.public_id FROM role hr JOIN account h ON h.id = hr.account_id
		WHERE hr.fact_id = f.id AND hr.name = 'merger' ORDER BY h.uuid LIMIT 1) AS merged_by_id, (SELECT COALESCE(NULLIF(h.login, ''), h.name) FROM role hr JOIN account h ON h.id = hr.account_id
		WHERE hr.fact_id = f.id AND hr.name = 'merger' ORDER BY h.uuid LIMIT 1) AS merged_by_name,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(f.created_at, 0), 'unixepoch') AS created_date, strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(p.merged_at, 0), 'unixepoch') AS merged_date, strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(p.closed_at, 0), 'unixepoch') AS closed_date,
       p.merge_commit AS merge_commit_sha, p.head_commit AS head_commit_sha, p.base_branch AS base_ref, p.head_branch AS head_ref
FROM pull p JOIN fact f ON f.id = p.id
LEFT JOIN role ra ON ra.fact_id = f.id AND ra.name = 'author' LEFT JOIN account a ON a.id = ra.account_id
JOIN (SELECT * FROM source) o ON o.id = f.source_id
WHERE f.counted = 1;
CREATE VIEW counted_run AS
SELECT f.kind, replace(f.ref, ':' || o.host || o.scope || ':', ':' || o.connection ||
		CASE WHEN o.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = o.host AND sibling.scope NOT IN ('', o.scope))
		     THEN o.scope ELSE '' END || ':') AS id, replace(u.repo, ':' || o.host || o.scope || ':', ':' || o.connection ||
		CASE WHEN o.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = o.host AND sibling.scope NOT IN ('', o.scope))
		     THEN o.scope ELSE '' END || ':') AS repo_id, u.repo_url,
       u.name, f.title AS display_title, f.url, u.result, u.status, u.original_result, u.original_status,
       CASE WHEN lower(u.environment) LIKE 'prod%' THEN 'PRODUCTION' ELSE u.environment END AS environment,
       u.environment AS original_environment, u.child, NULLIF(replace(u.pipeline, ':' || o.host || o.scope || ':', ':' || o.connection ||
		CASE WHEN o.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = o.host AND sibling.scope NOT IN ('', o.scope))
		     THEN o.scope ELSE '' END || ':'), '') AS pipeline_id,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(f.created_at, 0), 'unixepoch') AS created_date,
       CASE WHEN u.queued_ms > 0 AND u.started_at <> 0 THEN strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(u.started_at - u.queued_ms / 1000, 0), 'unixepoch') END AS queued_date,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(u.started_at, 0), 'unixepoch') AS started_date, strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(u.finished_at, 0), 'unixepoch') AS finished_date,
       CAST(CASE WHEN u.running_ms > 0 THEN u.running_ms
                 WHEN u.started_at <> 0 AND u.finished_at >= u.started_at THEN (u.finished_at - u.started_at) * 1000
            END AS DOUBLE PRECISION) / 1000 AS duration_sec,
       CAST(NULLIF(u.queued_ms, 0) AS DOUBLE PRECISION) / 1000 AS queued_duration_sec,
       u.commit_sha, u.branch,
       (SELECT c.body FROM fact c WHERE c.ref = u.commit_sha AND c.counted = 1) AS commit_msg,
       a.public_id AS actor_id, (SELECT h.public_id FROM role hr JOIN account h ON h.id = hr.account_id
		WHERE hr.fact_id = f.id AND hr.name = 'triggering-actor' ORDER BY h.uuid LIMIT 1) AS triggering_actor_id,
       u.repo, u.finished_at, COALESCE(NULLIF(u.finished_at, 0), f.created_at) AS ended_at
FROM run u JOIN fact f ON f.id = u.id
LEFT JOIN role ra ON ra.fact_id = f.id AND ra.name = CASE f.kind WHEN 'pipeline' THEN 'actor' ELSE 'deployer' END
LEFT JOIN account a ON a.id = ra.account_id
JOIN (SELECT * FROM source) o ON o.id = f.source_id
WHERE f.counted = 1;
CREATE VIEW cicd_pipelines AS
SELECT id, repo_id AS cicd_scope_id, name, display_title, url, result, status, original_status, original_result,
       environment, created_date, queued_date, started_date, finished_date, duration_sec, queued_duration_sec,
       actor_id, triggering_actor_id, CAST('' AS TEXT) AS type, child AS is_child
FROM counted_run WHERE kind = 'pipeline';
CREATE VIEW cicd_pipeline_commits AS
SELECT id AS pipeline_id, commit_sha, commit_msg, display_title, url, branch, repo_id, repo_url, actor_id, triggering_actor_id
FROM counted_run WHERE kind = 'pipeline' AND commit_sha <> '';
CREATE VIEW cicd_deployments AS
SELECT id, repo_id AS cicd_scope_id, name, display_title, url, result, status, original_status, original_result,
       environment, created_date, queued_date, started_date, finished_date, duration_sec, queued_duration_sec,
       actor_id, triggering_actor_id, original_environment, CAST('' AS TEXT) AS subtask_name, pipeline_id
FROM counted_run WHERE kind = 'deployment';
CREATE VIEW cicd_deployment_commits AS
SELECT id, commit_sha, repo_id AS cicd_scope_id, name, display_title, url, result, status, original_status, original_result,
       environment, created_date, queued_date, started_date, finished_date, duration_sec, queued_duration_sec,
       actor_id, triggering_actor_id, original_environment, CAST('' AS TEXT) AS subtask_name, pipeline_id,
       id AS cicd_deployment_id, commit_msg, branch AS ref_name, repo_id, repo_url,
       CASE WHEN result = 'SUCCESS' THEN (
         SELECT v.id FROM counted_run v WHERE v.repo = d.repo AND v.original_environment = d.original_environment
           AND v.result = 'SUCCESS' AND v.kind = 'deployment' AND v.commit_sha <> '' AND (v.ended_at, v.id) < (d.ended_at, d.id) AND v.finished_at IN (0, d.ended_at, (
           SELECT w.finished_at FROM counted_run w WHERE w.repo = d.repo AND w.original_environment = d.original_environment
           AND w.result = 'SUCCESS' AND w.kind = 'deployment' AND w.commit_sha <> '' AND w.finished_at < d.ended_at ORDER BY w.finished_at DESC LIMIT 1))
         ORDER BY v.ended_at DESC, v.id DESC LIMIT 1)
       END AS prev_success_deployment_commit_id
FROM counted_run d WHERE kind = 'deployment' AND commit_sha <> '';
CREATE VIEW issues AS
SELECT t.id AS issue_id,
       CASE WHEN t.platform_id < 0 THEN t.project ELSE replace(i.repo, ':' || o.host || o.scope || ':', ':' || o.connection ||
		CASE WHEN o.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = o.host AND sibling.scope NOT IN ('', o.scope))
		     THEN o.scope ELSE '' END || ':') END AS repo_id,
       t.platform_id AS platform_issue_id, t.number AS issue_number, COALESCE(i.node_id, '') AS node_id,
       t.key AS external_key, t.jira_id AS jira_issue_id,
       t.title AS issue_title, f.body AS issue_body, f.url AS html_url,
       CASE WHEN t.closed = 1 THEN 'closed' ELSE 'open' END AS issue_state,
       reporter.cntrb_id AS reporter_id, closer.cntrb_id AS closed_by_id,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(t.created_at, 0), 'unixepoch') AS created_at, strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(t.updated_at, 0), 'unixepoch') AS updated_at, strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(t.closed_at, 0), 'unixepoch') AS closed_at,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(t.jira_updated_at, 0), 'unixepoch') AS jira_api_updated_at, event.platform_msg_id AS last_mail_event_id,
       t.comments AS comment_count, t.source AS data_source, t.project, replace(f.ref, ':' || o.host || o.scope || ':', ':' || o.connection ||
		CASE WHEN o.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = o.host AND sibling.scope NOT IN ('', o.scope))
		     THEN o.scope ELSE '' END || ':') AS ref
FROM ticket t JOIN fact f ON f.id = t.lead_id JOIN source o ON o.id = f.source_id
LEFT JOIN issue i ON i.id = t.lead_id
LEFT JOIN standing reporter ON reporter.id = t.reporter_id
LEFT JOIN standing closer ON closer.id = t.closer_id
LEFT JOIN mail event ON event.id = t.state_mail_id;
CREATE VIEW messages AS
SELECT c.msg_id, CAST(CASE WHEN c.repo = '' THEN o.project ELSE replace(c.repo, ':' || o.host || o.scope || ':', ':' || o.connection ||
		CASE WHEN o.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = o.host AND sibling.scope NOT IN ('', o.scope))
		     THEN o.scope ELSE '' END || ':') END AS TEXT) AS repo_id,
       c.platform_id AS platform_msg_id,
       CASE o.kind WHEN 'github' THEN 1 WHEN 'gitlab' THEN 2 WHEN 'jira' THEN 4 END AS platform_id,
       c.kind AS msg_kind, c.node_id, s.cntrb_id, a.public_id AS account_id, CAST(NULL AS TEXT) AS msg_sender_email,
       f.body AS msg_text, CAST(NULL AS TEXT) AS msg_text_clean, CAST(NULL AS TEXT) AS msg_text_clean_rule,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(f.created_at, 0), 'unixepoch') AS msg_timestamp, strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(f.updated_at, 0), 'unixepoch') AS msg_updated,
       CAST(CASE o.kind WHEN 'github' THEN 'GitHub API' WHEN 'gitlab' THEN 'GitLab API' WHEN 'jira' THEN 'JIRA API' ELSE o.kind END AS TEXT) AS data_source,
       o.project, CAST(replace(f.ref, ':' || o.host || o.scope || ':', ':' || o.connection ||
		CASE WHEN o.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = o.host AND sibling.scope NOT IN ('', o.scope))
		     THEN o.scope ELSE '' END || ':') AS TEXT) AS ref
FROM comment c JOIN fact f ON f.id = c.id
LEFT JOIN role r ON r.fact_id = c.id AND r.name = 'author'
LEFT JOIN account a ON a.id = r.account_id LEFT JOIN standing s ON s.id = r.account_id
JOIN (SELECT * FROM source) o ON o.id = f.source_id
WHERE f.counted = 1 AND (c.kind <> 3 OR f.body <> '')
UNION ALL
SELECT m.platform_msg_id, o.project, m.platform_msg_id, 6, CAST(4 AS INTEGER), m.message_id,
       s.cntrb_id, a.public_id, m.sender_email,
       f.body, CAST(COALESCE(m.clean_text, f.body) AS TEXT), m.clean_rule,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(f.created_at, 0), 'unixepoch'), strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(f.updated_at, 0), 'unixepoch'), m.list_address, o.project, f.ref
FROM mail m JOIN fact f ON f.id = m.id JOIN source o ON o.id = f.source_id
LEFT JOIN account a ON a.id = m.sender LEFT JOIN standing s ON s.id = m.sender AND m.notice_key = ''
WHERE f.counted = 1;
CREATE VIEW email_message AS
SELECT m.platform_msg_id AS email_message_id, m.platform_msg_id AS msg_id, m.message_id AS message_id_header,
       o.project AS repo_id, m.archive AS ml_system, m.list_address, m.list_id AS list_id_header,
       f.title AS subject, m.sender_email, strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(f.created_at, 0), 'unixepoch') AS sent_at,
       m.in_reply_to, m.reference_ids AS references_chain, m.thread_root AS thread_root_id,
       m.has_patch = 1 AS has_patch, m.class AS msg_class, m.class_source AS classification_source,
       m.class IN ('github_mirror', 'commit_notify') AS is_mirror, m.mirror_url AS mirrors_url,
       CASE WHEN m.mirror_repo = '' THEN '' ELSE 'https://' || m.mirror_repo END AS signaled_repo_url,
       l.ticket_id AS linked_issue_id, replace(p.ref, ':' || po.host || po.scope || ':', ':' || po.connection ||
		CASE WHEN po.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = po.host AND sibling.scope NOT IN ('', po.scope))
		     THEN po.scope ELSE '' END || ':') AS linked_pull_request_id,
       COALESCE(t.key, NULLIF(m.notice_key, '')) AS linked_external_key, twin.msg_id AS linked_msg_id,
       CASE WHEN l.pull_id IS NOT NULL THEN 'pr' WHEN l.ticket_id IS NOT NULL THEN 'issue' ELSE 'mailing_list_only' END AS projected_kind
FROM mail m JOIN fact f ON f.id = m.id JOIN source o ON o.id = f.source_id
LEFT JOIN ticket_link l ON l.id = m.id LEFT JOIN ticket t ON t.id = l.ticket_id
LEFT JOIN fact p ON p.id = l.pull_id LEFT JOIN source po ON po.id = p.source_id
LEFT JOIN comment twin ON twin.id = l.twin_id
WHERE f.counted = 1;
CREATE VIEW issue_message_ref AS
SELECT l.ticket_id AS issue_id, COALESCE(c.msg_id, m.platform_msg_id) AS msg_id, i.repo_id,
       c.platform_id AS platform_src_id, c.node_id AS platform_node_id
FROM ticket_link l JOIN issues i ON i.issue_id = l.ticket_id
LEFT JOIN comment c ON c.id = l.id LEFT JOIN mail m ON m.id = l.id
WHERE l.bridged = 1;
CREATE VIEW jira_identities AS
SELECT n.value AS jira_name, a.key AS jira_user_key, a.name AS display_name, s.cntrb_id,
       CASE WHEN s.method IN ('', 'minted') THEN s.method
            WHEN s.method IN ('name', 'similar-name', 'cited-ticket') THEN 'display' ELSE 'login' END AS match_method,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(s.last_at, 0), 'unixepoch') AS last_seen, a.host AS jira_host, a.public_id AS account_id, s.method AS rule
FROM account a JOIN standing s ON s.id = a.id
LEFT JOIN sighting n ON n.account_id = a.id AND n.field = 'login'
WHERE a.system = 'jira';
CREATE VIEW activity AS
SELECT f.kind, replace(f.ref, ':' || o.host || o.scope || ':', ':' || o.connection ||
		CASE WHEN o.scope = '' THEN ''
		     WHEN EXISTS (SELECT 1 FROM source sibling WHERE sibling.host = o.host AND sibling.scope NOT IN ('', o.scope))
		     THEN o.scope ELSE '' END || ':') AS ref, r.name AS role, a.public_id AS account_id, s.cntrb_id,
       strftime('%Y-%m-%dT%H:%M:%SZ', NULLIF(r.occurred_at, 0), 'unixepoch') AS occurred_at, o.location AS source, o.project, (SELECT e.organization FROM affiliation e WHERE e.id BETWEEN r.account_id * 1048576 AND r.account_id * 1048576 + 1048575
		AND e.from_at <= r.occurred_at AND r.occurred_at < e.until_at AND e.project IN ('', o.project) ORDER BY e.id LIMIT 1) AS organization
FROM role r JOIN fact f ON f.id = r.fact_id JOIN source o ON o.id = f.source_id
JOIN account a ON a.id = r.account_id LEFT JOIN standing s ON s.id = r.account_id
WHERE f.counted = 1 AND (SELECT 1 FROM repeated_role x WHERE x.fact_id = r.fact_id AND x.name = r.name LIMIT 1) IS NULL;
COMMIT;
