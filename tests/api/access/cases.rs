//! Who may call each RPC, written apart from the policies in the protos so that each checks the other.

/// The RPC, the roles that may call it by their initials (`v` for `reviewer`), the scope that a key needs, and a
/// request.
///
/// `session` takes the place of a scope where no key will do. `$name` stands for something of the first workspace, and
/// a request that names any such thing must be `not_found` from another. Calls that remove things come last.
pub const CASES: &str = r#"
GetAuthMe                    awcvtr open                 {}
ListWorkspaces               awcvtr session              {}
CreateWorkspace              aw     session              {"name": "x"}
UpdateWorkspace              a      session              {"workspaceId": $workspace, "name": "Private"}
ListWorkspaceMembers         awcvtr session              {"workspaceId": $workspace}
AddWorkspaceMember           a      session              {"workspaceId": $workspace, "email": "x@example.org", "role": "read"}
UpdateWorkspaceMember        a      session              {"workspaceId": $workspace, "userId": $user, "role": "write"}
CreateJoinLink               a      session              {"workspaceId": $workspace, "role": "read", "label": "x"}
ListJoinLinks                a      session              {"workspaceId": $workspace}
ListAPIKeys                  a      session              {}
CreateAPIKey                 a      session              {"name": "x", "role": "read", "scopes": ["*"]}
ListProviderSecrets          awcvtr session              {}
CreateProviderSecret         aw     session              {"provider": "openai", "name": "x", "apiKey": "12345678", "scope": "user"}
CreateEditorReviewToken      -      review_tokens:create {"itemImageId": $image, "reviewerSubject": "x", "reviewerName": "x"}
ListContexts                 awcvtr contexts:read        {}
GetContext                   awcvtr contexts:read        {"contextId": $context}
CreateContext                aw     contexts:write       {"context": {"name": "x", MODELS}}
UpdateContext                aw     contexts:write       {"context": {"id": $context, "name": "Private", MODELS}}
ListSelectionRules           awcvtr contexts:read        {"contextId": $context}
CreateSelectionRule          aw     contexts:write       {"rule": {"contextId": $context, "conditions": [{"field": "a", "operator": "eq", "value": "x"}]}}
ResolveContext               awcvtr contexts:read        {"metadataJson": "{\"a\": \"b\"}"}
GetModelCatalog              awcvtr contexts:read        {}
GetContextMetrics            awcvtr contexts:read        {"contextId": $context}
ListItems                    awcvtr items:read           {}
GetUsage                     awcvtr items:read           {}
ArrangeFiles                 awc    items:create         {"files": [{"path": "1.png", "kind": 1}]}
GetItem                      awcvtr items:read           {"itemId": $item}
GetItemImage                 awcvtr items:read           {"itemImageId": $image}
ListItemImages               awcvtr items:read           {"itemId": $item}
GetDocument                  awcvtr items:read           {"itemId": $volume}
Search                       awcvtr annotations:read     {"query": "words"}
GetEditorManifest            awcvtr items:read           {"itemImageId": $image}
GetOCRRun                    awcvtr items:read           {"itemImageId": $image}
ListItemProviderCallAudits   awcvtr items:read           {"itemId": $item}
RenameItem                   aw     items:write          {"itemId": $item, "name": "Private"}
SetItemDocumentType          aw     items:write          {"itemId": $item}
ImportManifest               awc    items:create         {"manifestUrl": "SOURCE/manifest", "idempotencyKey": "x", "contextId": $context}
ProcessImageURL              awc    items:create         {"imageUrl": "SOURCE/page.png", "idempotencyKey": "x", "contextId": $context}
ProcessHOCR                  awc    items:create         {"imageUrl": "SOURCE/page.png", "idempotencyKey": "x", "hocr": HOCR}
StartUploadBatch             awc    items:create         {"batchId": "x", "contextId": $context, "files": [FILE]}
GetUploadBatch               awcvtr items:read           {"batchId": $batch}
UploadItemImage              aw     items:write          {"batchId": $batch, "sequence": 1, "imageData": IMAGE}
CloseUploadBatch             aw     items:write          {"batchId": $batch}
CancelUploadBatch            aw     items:write          {"batchId": $batch}
GetAnnotationPage            awcvtr annotations:read     {"itemImageId": $image}
SearchAnnotations            awcvtr annotations:read     {"itemImageId": $image}
GetAnnotation                awcvtr annotations:read     {"itemImageId": $image, "id": $line}
ListPageRevisions            awcvtr annotations:read     {"itemImageId": $image}
GetPageRevision              awcvtr annotations:read     {"itemImageId": $image, "revision": 1}
GetPageChanges               awcvtr annotations:read     {"itemImageId": $image, "sinceRevision": 1}
ExportAnnotationPage         awcvtr annotations:read     {"itemImageId": $image, "expectedRevision": 1, "format": 1}
PrepareItemExport            awcvtr annotations:read     {"itemId": $item, "format": 1, "expectedRevisions": [{"itemImageId": $image, "revision": 1}]}
MarkGroundTruth              aw     annotations:write    {"itemImageId": $image, "expectedRevision": 1, "marked": true}
ExportGroundTruth            awcvtr annotations:read     {"itemId": $item}
PublishItemImageEdits        aw     annotations:write    {"itemImageId": $image, "expectedRevision": 1}
UnpublishItemImage           aw     annotations:write    {"itemImageId": $image}
PublishItem                  aw     annotations:write    {"itemId": $item}
UnpublishItem                aw     annotations:write    {"itemId": $item}
SplitLineIntoWords           awvt   annotations:write    {"itemImageId": $image, "annotationPageJson": $page, "selectedAnnotationId": $line}
SplitPageIntoWords           awvt   annotations:write    {"itemImageId": $image, "annotationPageJson": $page}
SplitLineIntoTwoLines        awvt   annotations:write    {"itemImageId": $image, "annotationPageJson": $page, "selectedAnnotationId": $line}
JoinLines                    awvt   annotations:write    {"itemImageId": $image, "annotationPageJson": $page, "selectedAnnotationIds": $lines}
JoinWordsIntoLine            awvt   annotations:write    {"itemImageId": $image, "annotationPageJson": $page, "selectedAnnotationIds": $words}
EnrichAnnotation             awvt   annotations:write    {"itemImageId": $image, "scope": "page", "annotationJson": $page}
SavePageChanges              awvt   annotations:write    {"itemImageId": $image, "changes": {}, "expectedRevision": 1}
SaveAnnotationPage           awvt   annotations:write    {"itemImageId": $image, "annotationPageJson": $page, "expectedRevision": 1}
RestorePageRevision          awvt   annotations:write    {"itemImageId": $image, "revision": 1, "expectedRevision": 1}
ReprocessItemImage           aw     items:write          {"itemImageId": $image, "expectedRevision": 1}
CreateTranscriptionJob       aw     transcription:write  {"itemImageId": $image}
ListTranscriptionJobs        awcvtr transcription:read   {}
GetTranscriptionJob          awcvtr transcription:read   {"jobId": $job}
StreamTranscriptionJob       awcvtr transcription:read   {"jobId": $job}
CancelTranscriptionJob       aw     transcription:write  {"jobId": $job}
ListCollections              awcvtr items:read           {}
DescribeItem                 aw     items:write          {"itemId": $item, "collection": "Private"}
ApplyMetadataSheet           aw     items:write          {"csv": "Zm9sZGVyLHRpdGxlCmEsYgo="}
ExportMetadataSheet          awcvtr items:read           {"selection": {"itemId": $item}}
InsertPage                   aw     items:write          {"itemId": $item, "filename": "2.png", "imageData": IMAGE, "idempotencyKey": "x"}
MovePage                     aw     items:write          {"itemImageId": $image}
RelabelPage                  aw     items:write          {"itemImageId": $image, "label": "Private"}
TurnPage                     aw     items:write          {"itemImageId": $spare, "expectedRevision": 1, "quarterTurns": 2}
ReplacePageImage             aw     items:write          {"itemImageId": $spare, "expectedRevision": 2, "filename": "2.png", "imageData": IMAGE, "keepTurn": true}
UpdatePageText               aw     annotations:write    {"itemImageId": $spare, "expectedRevision": 3, "ocr": "PGRpdiBjbGFzcz0ib2NyX3BhZ2UiLz4=", "dryRun": true, "replaceEdits": true}
SetPageState                 awvt   annotations:write    {"itemImageId": $spare, "expectedRevision": 3, "state": 4}
Withhold                     aw     annotations:write    {"itemImageId": $spare, "reason": "Private"}
LiftWithholding              aw     annotations:write    {"itemImageId": $spare}
AssignItems                  aw     items:write          {"selection": {"itemId": $item}}
OpenPage                     awvt   annotations:write    {"itemImageId": $image}
NextPage                     awvt   annotations:write    {"selection": {"itemId": $item}}
ListReturnedPages            awvt   annotations:write    {}
GetActivity                  awv    items:read           {"selection": {"itemId": $item}}
SaveGuidelines               aw     items:write          {"text": "x"}
ListGuidelines               awcvtr items:read           {"selection": {"itemId": $item}}
GetJobSummary                awcvtr transcription:read   {"selection": {"itemId": $item}}
CancelJobs                   aw     transcription:write  {"selection": {"itemId": $item}}
RetryJobs                    aw     transcription:write  {"selection": {"itemId": $item}}
ReprocessPages               aw     items:write          {"selection": {"itemId": $item}, "dryRun": true}
CompareContexts              aw     transcription:write  {"selection": {"itemId": $item}, "contexts": [{"contextId": $context}]}
PreviewPublication           awcvtr items:read           {"selection": {"itemId": $item}}
SetFieldPublic               aw     annotations:write    {"label": "x"}
UnlistCollection             aw     annotations:write    {"collection": "x"}
GetSite                      awcvtr items:read           {}
UpdateSite                   a      annotations:write    {"title": "x"}
LabelFromFileNames           aw     items:write          {"itemId": $item}
PublishPages                 aw     annotations:write    {"selection": {"itemId": $item}}
PrepareBulkExport            awcvtr annotations:read     {"selection": {"itemId": $item}, "format": 1}
CarryTable                   awvt   annotations:write    {"itemImageId": $image, "tableId": $line, "toImageIds": [$spare]}
PreviewReplacement           awcvtr annotations:read     {"selection": {"itemId": $item}, "find": "words"}
ReplaceText                  aw     annotations:write    {"replacementId": $replacement, "find": "words", "replaceWith": "Private", "pages": [{"itemImageId": $misread, "lines": [{"annotationId": $slip, "text": "Private words", "matches": [{"start": 8, "end": 13}]}]}]}
ListReplacements             awcvtr annotations:read     {}
UndoReplacement              aw     annotations:write    {"replacementId": $replacement}
LearnHand                    aw     contexts:write       {"selection": {"itemId": $item}}
GetLearning                  awcvtr contexts:read        {"selection": {"itemId": $item}}
ListHands                    awcvtr contexts:read        {}
UseHand                      aw     contexts:write       {"selection": {"all": true}, "handId": $hand}
SetKeepLearning              aw     contexts:write       {"selection": {"itemId": $item}}
CancelHand                   aw     contexts:write       {"handId": $hand}
DownloadHand                 aw     contexts:write       {"handId": $hand}
UploadHand                   aw     contexts:write       {"name": "x", "file": IMAGE}
DeleteHand                   aw     contexts:write       {"handId": $hand}
ListTrash                    aw     items:read           {}
RestoreFromTrash             aw     items:write          {"entryId": $trashed}
DeleteFromTrash              aw     items:write          {"entryId": $displaced}
RemovePage                   aw     items:write          {"itemImageId": $spare, "expectedRevision": 4}
CreateWebhook                a      admin:webhooks       {"workspaceId": $workspace, "targetUrl": "SOURCE/x", "secret": "SOURCE-and-more-than-32-characters"}
ListWebhooks                 a      admin:webhooks       {"workspaceId": $workspace}
ListWebhookDeliveries        a      admin:webhooks       {"workspaceId": $workspace, "webhookId": $webhook}
ResendWebhookDelivery        a      admin:webhooks       {"workspaceId": $workspace, "webhookId": $webhook}
DeleteWebhook                a      admin:webhooks       {"workspaceId": $workspace, "webhookId": $webhook}
DeleteSelectionRule          aw     contexts:write       {"ruleId": $rule}
DeleteContext                aw     contexts:write       {"contextId": $context}
DeleteProviderSecret         a      session              {"secretId": $secret}
DeleteAPIKey                 a      session              {"keyId": $key}
DeleteJoinLink               a      session              {"workspaceId": $workspace, "linkId": 1}
DeleteWorkspaceMember        a      session              {"workspaceId": $workspace, "userId": $user}
TrashItem                    aw     items:write          {"itemId": $volume}
DeleteItem                   aw     items:write          {"itemId": $item}
"#;
