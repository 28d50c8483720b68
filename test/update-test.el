;;; update-test.el --- Bringing recordings up to date  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Each row of `update' mode's table, with a real child.

;;; Code:

(require 'support)

(defconst update-test-script
  `((send-keys :keys "<f5>") ((check :expectation "counted" :shows "Total: 1") ,@support-pass))
  "The turns that record the test.")

(defun update-test-package (text &optional key)
  "Return the forms of a package in which KEY, or else F5, shows TEXT."
  `((switch-to-buffer "tally")
    (global-set-key ,(or key [f5]) (lambda () (interactive) (insert ,text)))))

(defun update-test-spec (&rest descriptions)
  "Write a spec with a test for each of DESCRIPTIONS."
  (support-write "llm-tests/a.yaml"
                 (concat "group: a\ntests:\n"
                         (mapconcat (lambda (text) (format "  - %s\n" text)) descriptions ""))))

(defun update-test-files ()
  "Return the name and the text of each script and each file of screens."
  (mapcar (lambda (file) (cons file (support-read file)))
          (file-expand-wildcards "llm-tests/recordings/*/*")))

(defun update-test-run (mode &rest options)
  "Run in MODE with OPTIONS, which are those of `support-run'."
  (apply #'support-run :env (cons (concat "LLM_TEST_MODE=" mode) (plist-get options :env))
         (append options (list :init (update-test-package "Hello\nTotal: 1")))))

(defun update-test-record ()
  "Record the spec's test, and return the recordings."
  (support-expect (update-test-run "record" :script update-test-script) 0 "Recorded")
  (update-test-files))

(support-deftest update-leaves-a-current-recording-and-accepts-drift
  (let ((before (update-test-record))
        (changed (update-test-package "Good day\nTotal: 1")))
    (support-expect (update-test-run "update") 0 "update: 1 unchanged; it cost 0 tokens")
    (should (equal (update-test-files) before))
    (support-expect (update-test-run "update" :init changed) 0 "1 given today's screens")
    (support-expect (update-test-run "replay" :init changed) 0 "0 drifted")))

(support-deftest update-makes-scripts-of-the-older-formats-without-a-model
  (dolist (format '("recording-1" "recording-2"))
    (copy-directory (expand-file-name (concat "test/formats/" format) support-root) format)
    (let ((run (lambda (mode)
                 (support-run :env (list (concat "LLM_TEST_MODE=" mode)
                                         (concat "LLM_TEST_SPECS=" format))
                              :arguments '("-f" "ert-run-tests-batch-and-exit")))))
      (support-expect (funcall run "update") 0 "2 moved; it cost 0 tokens")
      (should-not (directory-files-recursively format "txt\\'"))
      (support-expect (funcall run "replay") 0 "2 replayed" "0 drifted" "1 expected failures"))))

(support-deftest update-keeps-a-red-test-red-and-its-file-whole
  (let ((before (update-test-record))
        (broken (update-test-package "Total: 7"))
        (quick '("LLM_TEST_CHECK_TIMEOUT=0.2")))
    (support-expect (update-test-run "update" :init broken :env quick) 1 "1 not mended")
    (support-expect (update-test-run "update" :init broken :env quick
                                     :script `(((check :expectation "counted" :shows "Total")
                                                ,@support-pass))
                                     :review '(fail-test :reason "No total."))
                    1 "No total.")
    (should (equal (update-test-files) before))))

(support-deftest update-moves-the-script-of-a-renamed-test-which-replays-meanwhile
  (update-test-record)
  (support-spec "init: (setq fill-column 50)" "name: Count")
  (support-expect (update-test-run "replay") 0)
  (support-expect (update-test-run "update") 0 "1 moved")
  (should (equal (mapcar #'car (update-test-files))
                 '("llm-tests/recordings/a/count.screens" "llm-tests/recordings/a/count.yaml"))))

(support-deftest update-has-new-words-reviewed-or-vouched-for
  (update-test-record)
  (update-test-spec "Do as the script now says.")
  (support-expect (update-test-run "replay") 1 "needs an update" "LLM_TEST_MODE=update")
  (support-expect (update-test-run "update") 1 "LLM_TEST_REVIEW=0")
  (support-expect (update-test-run "update" :script (list support-proven)) 0 "1 moved")
  (should (= (length support-requests) 1))
  (update-test-spec "Do as the script still says.")
  (support-expect (update-test-run "update" :env '("LLM_TEST_REVIEW=0"))
                  0 "- Do as the script now says." "+ Do as the script still says."))

(support-deftest update-hands-over-at-the-step-that-differs
  (update-test-record)
  (support-expect
   (update-test-run "update" :init (update-test-package "Total: 1" [f6])
                    :env '("LLM_TEST_CHECK_TIMEOUT=0.2")
                    :script `((start-over) (send-keys :keys "<f6>") ,(cadr update-test-script)))
   0 "took over after step 1" "1 mended")
  (should (string-search "Total: 1" (cdar (last support-requests))))
  (should (string-search "The agent started over" (cdar support-requests)))
  (should-not (string-search "<f5>" (support-read (car (support-scripts))))))

(support-deftest update-cannot-drop-the-check-that-failed-and-names-others-that-it-lost
  (let* ((hello '(check :expectation "greeted" :shows "Hello"))
         (total '(check :expectation "counted" :shows "Total: 1"))
         (quick '("LLM_TEST_CHECK_TIMEOUT=0.2" "LLM_TEST_REVIEW=0"))
         (broken (update-test-package "Hello\nTotal: 7")))
    (support-expect (update-test-run "record" :script `((send-keys :keys "<f5>") ,hello ,total
                                                        (check :expectation "named" :shows "tally")
                                                        ,support-pass))
                    0 "Recorded")
    (let ((before (update-test-files)))
      (support-expect (update-test-run "update" :init broken :env quick
                                       :script `(,support-pass (start-over) (send-keys :keys "<f5>")
                                                               ,hello ,support-pass))
                      1 "1 not mended")
      (should (equal (support-statuses (support-results))
                     '("ERROR" "Started" "Done" "HOLDS" "ERROR")))
      (should (string-search "before it had proved \"counted\"" (car (last (support-results)))))
      (should (equal (update-test-files) before)))
    (support-expect (update-test-run "update" :init broken :env quick
                                     :script `((check :expectation "Counted" :shows "Total: 7")
                                               ,support-pass))
                    0 "no longer checks \"named\"" "1 mended")))

(support-deftest update-takes-no-recording-that-is-or-may-be-another-test-s
  (let ((before (update-test-record))
        (vouch '("LLM_TEST_REVIEW=0")))
    (update-test-spec "Do as the script says, again." "Do as the script says.")
    (support-expect (update-test-run "update" :env vouch) 1 "1 unchanged, 1 not mended")
    (update-test-spec "Other." "Do as the script says, A." "Do as the script says, B.")
    (support-expect (update-test-run "update" :env vouch) 1 "Unsure" "3 not mended")
    ;; The newcomer has the old number, and more of the old words.
    (update-test-spec "Do as the other script says." "Do just as the script now reads.")
    (support-expect (update-test-run "update" :env vouch) 1 "Unsure" "2 not mended")
    (should (equal (update-test-files) before))))

(support-deftest update-is-not-needed-for-white-space
  (let ((spec "group: a\ntests:\n  - description: |\n      A.%s\n      B.\n    init: |\n      t%s"))
    (support-write "llm-tests/a.yaml" (format spec " " "\n"))
    (update-test-record)
    (support-write "llm-tests/a.yaml" (format spec "" ""))
    (support-expect (update-test-run "replay") 0)
    (support-expect (support-run :arguments '("-f" "llm-test-prune-recordings")) 0 "in use")))

(support-deftest update-hints-at-masks-and-sums-up-drift-from-another-emacs
  (let ((file (car (update-test-record)))
        (changed (update-test-package "Hello\nTotal: 12")))
    (support-expect (update-test-run "replay" :init changed) 0 "Drift at" "`mask`")
    (support-write (car file) (replace-regexp-in-string "^emacs: .*" "emacs: \"9.1\"" (cdr file)))
    (should-not (string-search "Drift at" (support-expect (update-test-run "replay" :init changed)
                                                          0 "1 drifted from" "Emacs 9.1")))))

(support-deftest update-saves-no-script-that-another-emacs-refuses
  (support-write "other" (format "#!/bin/sh\nOTHER=1 exec %s \"$@\"\n" support-emacs))
  (set-file-modes "other" #o755)
  (let ((options `(:init ((switch-to-buffer "tally")
                          (insert (if (getenv "OTHER") "Good day" "Hello") "\nTotal: 1"))
                         :env ("LLM_TEST_OTHER_EMACSEN=./other" "LLM_TEST_CHECK_TIMEOUT=0.2"
                               ;; A script does not tell where the Emacs that it starts is.
                               ,(concat "LLM_TEST_READABLE=" invocation-directory "..")))))
    (support-expect (apply #'update-test-run "record"
                           :script `((check :expectation "total" :rows ["Hello" "Total: 1"])
                                     ,support-pass
                                     (check :expectation "total" :rows ["Total: 1"])
                                     ,support-pass)
                           options)
                    0 "Recorded")
    (should (string-search "- \"Hello\"\n+ \"Good day\"" (cadr (support-results))))
    (should-not (string-search "Hello" (support-read (car (support-scripts))))))
  (support-expect (update-test-run "record" :env '("LLM_TEST_OTHER_EMACSEN=emacs-0"))
                  1 "Cannot run \"emacs-0\", which LLM_TEST_OTHER_EMACSEN names"))

(support-deftest update-stops-at-the-step-with-which-the-screens-get-too-large
  (support-spec "name: long" "width: 500" "height: 200")
  (support-write "llm-tests/recordings/a/long.yaml"
                 (concat "format: 3\nsteps:\n"
                         (apply #'concat (make-list 500 "  - send-keys: <f5>\n"))
                         "  - {check: a, shows: a}\nverdict: passed\n"))
  (let* ((redraw '(let ((row (make-string 490 (+ #x430 (setq pk-odd (- 1 pk-odd))))))
                    (delete-region 1 (point-max))
                    (dotimes (_ 190) (insert row "\n"))))
         (output (support-expect (support-run :env '("LLM_TEST_MODE=update")
                                              :init `((defvar pk-odd 0) ,(support-on-key redraw)))
                                 1 "screens pass 16 MiB at step")))
    (should (string-match "long\\.yaml:\\([0-9]+\\)" output))
    (should (< (string-to-number (match-string 1 output)) 100))))

(provide 'update-test)
;;; update-test.el ends here
