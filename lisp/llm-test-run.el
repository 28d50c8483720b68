;;; llm-test-run.el --- Run llm-test's tests side by side under ERT  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; ERT runs one test body at a time.  The first body opens a run and starts
;; the selected tests that follow it.  Each body then serves all children
;; until its own test has ended.  This file keeps that run's books.

;;; Code:

(require 'cl-lib)
(require 'ert)
(require 'llm-test-launch)
(require 'llm-test-provider)
(require 'llm-test-settings)
(require 'llm-test-specs)
(require 'llm-test-watch)

(llm-test--declare-module
 llm-test--module-open llm-test--module-live-p llm-test--module-start llm-test--module-reject
 llm-test--module-release llm-test--module-close)

(cl-defstruct (llm-test--task (:copier nil))
  "A test in a run.  Its STATE is nil, `warm', `running', `finished' or `left-out'.
ALONE is non-nil if it talks on standard input and output."
  test id state alone)

(cl-defstruct (llm-test--run (:copier nil))
  "The tests that one ERT run has selected.
TASKS are those that ERT has yet to reach, with nil for other kinds of test.
UNSTARTED is a tail of them, and ACTIVE are those with a child."
  stats session directory tasks unstarted active (done 0) (total 0) providers problem)

(defvar llm-test--run nil
  "The run in progress.")

(defvar llm-test--in-body nil
  "Non-nil inside a test's body, where timers must leave the run alone.")

;;;; Opening and closing

(defun llm-test--selection (test)
  "Return TEST and the tests that ERT is going to run after it."
  (let ((stats ert--current-run-stats))
    (or (and stats (not (ert--stats-end-time stats))
             (memq test (append (ert--stats-tests stats) nil)))
        (list test))))

(defun llm-test--tasks (tests)
  "Return the tasks for TESTS, with those that belong to other machines left out."
  (let ((shard (llm-test--shard))
        (only (llm-test--getenv "LLM_TEST_ONLY"))
        (index -1))
    (when (and only (not (memq (intern only) (mapcar #'ert-test-name tests))))
      (user-error "LLM_TEST_ONLY is %S, but no selected test has that name" only))
    (mapcar (lambda (test)
              (when (llm-test--entry-of test)
                (cl-incf index)
                (make-llm-test--task
                 :test test
                 :state (unless (cond (only (eq (intern only) (ert-test-name test)))
                                      (shard (= (1+ (% index (cadr shard))) (car shard)))
                                      (t t))
                          'left-out))))
            tests)))

(defun llm-test--remove-ert-cache ()
  "Remove the empty folder that batch ERT makes for native code.
A run that is killed would leave it behind, and Emacs makes it again on need."
  (let ((cache (car (bound-and-true-p native-comp-eln-load-path))))
    (when (and cache (string-search "/test-nativecomp-cache-" cache))
      (ignore-errors (delete-directory cache)))))

(defun llm-test--open (test)
  "Open a run that starts with TEST."
  (let ((run (make-llm-test--run :stats ert--current-run-stats :directory default-directory))
        (tests (llm-test--selection test))
        report)
    (llm-test--remove-ert-cache)
    (condition-case problem
        (setf report (llm-test--text 'llm-test-report-directory "LLM_TEST_REPORT_DIR")
              (llm-test--run-tasks run) (llm-test--tasks tests))
      (user-error
       (setf (llm-test--run-problem run) (error-message-string problem)
             (llm-test--run-tasks run)
             (mapcar (lambda (test) (and (llm-test--entry-of test) (make-llm-test--task :test test)))
                     tests))))
    (setf (llm-test--run-unstarted run) (llm-test--run-tasks run)
          (llm-test--run-total run)
          (cl-count-if (lambda (task) (and task (not (llm-test--task-state task))))
                       (llm-test--run-tasks run))
          (llm-test--run-session run)
          (llm-test--module-open (expand-file-name default-directory)
                                 (and report (expand-file-name report))
                                 (llm-test--proxies))
          llm-test--next-look (+ (float-time) (if noninteractive 0.5 0))
          llm-test--run run)))

(defun llm-test--close ()
  "End the run in progress, stop its children and print its summary."
  (when-let* ((run llm-test--run))
    (setq llm-test--run nil)
    (let* ((inhibit-quit t)
           (summary (llm-test--module-close (llm-test--run-session run))))
      (if noninteractive
          (message "%s" summary)
        ;; After ERT's own last message.
        (run-with-timer 0 nil #'message "%s" summary)))))

(defun llm-test--close-if-abandoned (run)
  "Close RUN if ERT has stopped between two of its tests, or else look again later."
  (when (eq run llm-test--run)
    (if (and (not llm-test--in-body) (ert--stats-end-time (llm-test--run-stats run)))
        (llm-test--close)
      (run-with-timer 0.2 nil #'llm-test--close-if-abandoned run))))

;;;; Starting tests

(defun llm-test--record-hint (name)
  "Return the words on how to record the test NAME again."
  (if (not noninteractive)
      "To record it, put point on the test in its spec and type C-u M-x llm-test-run-at-point."
    (let ((quote (lambda (word)
                   (if (string-match-p "\\`[[:alnum:]_./=-]+\\'" word)
                       word
                     (concat "'" (string-replace "'" "'\\''" word) "'"))))
          (specs (llm-test--getenv "LLM_TEST_SPECS")))
      (format "To record it, set LLM_TEST_MODEL and run:\n  LLM_TEST_MODE=record LLM_TEST_ONLY=%s %s%s"
              name
              (if specs (format "LLM_TEST_SPECS=%s " (funcall quote specs)) "")
              (if (seq-some (lambda (word) (string-search ":key" word)) command-line-args)
                  "YOUR-TEST-COMMAND"
                (mapconcat quote `(,(car command-line-args) ,@(unless site-run-file '("-Q"))
                                   "--batch" ,@(cdr command-line-args))
                           " "))))))

(defun llm-test--run-provider (run keyword)
  "Return the provider for KEYWORD, whose key is looked up once in RUN."
  (cdr (or (assq keyword (llm-test--run-providers run))
           (car (push (cons keyword (llm-test--provider keyword)) (llm-test--run-providers run))))))

(defun llm-test--start (run task)
  "Start the child of TASK in RUN."
  (let* ((entry (llm-test--entry-of (llm-test--task-test task)))
         (handle (llm-test--entry-handle entry))
         (keywords (llm-test--entry-keywords entry))
         (default-directory (llm-test--run-directory run)))
    (setf (llm-test--task-id task)
          (condition-case problem
              (let* ((settings (llm-test--settings))
                     (provider (and (apply #'llm-test--module-live-p handle
                                           (plist-get settings :mode) (llm-test--frame-size))
                                    (llm-test--run-provider run (plist-get keywords :provider)))))
                (llm-test--jobs)
                (when (llm-test--run-problem run)
                  (user-error "%s" (llm-test--run-problem run)))
                (setf (llm-test--task-alone task) (equal (plist-get provider :api) "stdio"))
                (llm-test--module-start
                 (llm-test--run-session run) handle
                 (append (list :provider provider
                               :directory (expand-file-name default-directory)
                               :secrets (llm-test--keys-in-environment)
                               :record-hint (llm-test--record-hint
                                             (ert-test-name (llm-test--task-test task))))
                         settings (llm-test--launch-settings keywords))))
            (error (llm-test--module-reject (llm-test--run-session run) handle
                                            (error-message-string problem))))
          (llm-test--task-state task) 'warm
          (llm-test--run-active run) (nconc (llm-test--run-active run) (list task)))))

(defun llm-test--fill (run)
  "Keep `llm-test-jobs' tests of RUN in flight, and the child of one more starting.
It stops at a test of another kind, during which nobody would serve them."
  (let ((jobs (or (ignore-errors (llm-test--jobs)) 1)))
    (while (and (car (llm-test--run-unstarted run))
                (<= (length (llm-test--run-active run)) jobs))
      (let ((task (pop (llm-test--run-unstarted run))))
        (unless (llm-test--task-state task)
          (llm-test--start run task))))
    (cl-loop for task in (llm-test--run-active run)
             repeat jobs
             for alone = (llm-test--task-alone task)
             until (and alone (not (eq task (car (llm-test--run-tasks run)))))
             do (when (eq (llm-test--task-state task) 'warm)
                  (setf (llm-test--task-state task) 'running)
                  (llm-test--module-release (llm-test--run-session run) (llm-test--task-id task)))
             until alone)))

;;;; Moving on

(defun llm-test--finish (run id)
  "Note that the test ID of RUN has ended, and let the next one go."
  (let ((task (cl-find id (llm-test--run-active run) :key #'llm-test--task-id)))
    (setf (llm-test--task-state task) 'finished
          (llm-test--run-active run) (delq task (llm-test--run-active run)))
    (cl-incf (llm-test--run-done run))
    (llm-test--fill run)))

(defun llm-test--advance (run)
  "Drop the first task of RUN, which ERT has passed."
  (when (eq (llm-test--run-unstarted run) (llm-test--run-tasks run))
    (pop (llm-test--run-unstarted run)))
  (pop (llm-test--run-tasks run)))

(defun llm-test--join (test)
  "Return the run whose next task is TEST, and open one if there is none."
  (when-let* ((run llm-test--run))
    (while (and (llm-test--run-tasks run) (null (car (llm-test--run-tasks run))))
      (pop (llm-test--run-tasks run))
      (setf (llm-test--run-unstarted run) (llm-test--run-tasks run)))
    (unless (and (eq (llm-test--run-stats run) ert--current-run-stats)
                 (eq (llm-test--task-test (car (llm-test--run-tasks run))) test))
      (llm-test--close)))
  (or llm-test--run
      (let ((run (llm-test--open test)))
        (when (and ert--current-run-stats (cdr (llm-test--run-tasks run)))
          (run-with-timer 0.2 nil #'llm-test--close-if-abandoned run))
        run)))

(provide 'llm-test-run)
;;; llm-test-run.el ends here
