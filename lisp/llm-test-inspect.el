;;; llm-test-inspect.el --- Step into llm-test's child  -*- lexical-binding: t; -*-

;; SPDX-License-Identifier: GPL-3.0-or-later

;;; Commentary:

;; Shows a test's child beside its steps, to find out why a replay is red or to
;; record a test by hand.  The module does the work on a thread of its own, and
;; a timer carries its requests and draws what it has to show.

;;; Code:

(require 'llm-test-commands)
(require 'llm-test-picture)

(llm-test--declare-module llm-test--module-send)

(cl-defstruct (llm-test--session (:copier nil))
  "A child in the maintainer's hands.
DESCRIPTION is that of its test.  TIMER serves the module's TASK.  The buffers
SCREEN and STEPS show VIEW, which is the module's plist.  Their windows are laid
out for a child of WIDTH columns.  OFFERS is the vector of the checks that fit
a marked text, once the module has told them."
  description task timer screen steps view offers (width 80))

(defvar-local llm-test--session nil
  "The session that this buffer shows.")

;;;; Drawing

(defun llm-test--draw-screen (view)
  "Draw the child's screen from VIEW in this buffer."
  (let ((window (get-buffer-window nil t))
        (png (plist-get view :png))
        (place (point))
        (inhibit-read-only t))
    (let ((cursor (llm-test--draw (plist-get view :picture) window (not overriding-local-map))))
      (when (and png window (display-images-p (window-frame window)) (image-type-available-p 'png))
        (put-text-property (point-min) (point-max)
                           'display (create-image (base64-decode-string png) 'png t :scale 1)))
      (goto-char (if overriding-local-map cursor place)))
    (when window
      (set-window-point window (point)))))

(defun llm-test--draw-steps (view)
  "Draw the steps of VIEW in this buffer, with the present one marked."
  (let ((inhibit-read-only t)
        (number -1)
        present)
    (erase-buffer)
    (seq-doseq (step (vconcat '((:title "start")) (plist-get view :steps)))
      (let* ((current (= (cl-incf number) (plist-get view :taken)))
             (line (format "%s%3d %s\n" (if current ">" " ") number (plist-get step :title))))
        (when current
          (setq present (point)))
        (insert (propertize line 'face (and current 'highlight)))
        (when-let* ((problem (plist-get step :problem)))
          (let ((text (llm-test--with-links (replace-regexp-in-string "^" "     " problem))))
            (add-face-text-property 0 (length text) 'error nil text)
            (insert text "\n")))
        (when current
          (llm-test--draw-remarks view))))
    (when-let* ((window (get-buffer-window nil t)))
      (goto-char present)
      (set-window-start window (line-beginning-position (- 1 (/ (window-body-height window) 3))))
      (set-window-point window present))))

(defun llm-test--draw-remarks (view)
  "Insert the note of VIEW, and how today's screen differs from the recorded one."
  (unless (string-empty-p (plist-get view :note))
    (insert (propertize (plist-get view :note) 'face 'bold) "\n"))
  (unless (seq-empty-p (plist-get view :differences))
    (insert "     The recorded screen (-) against today's (+):\n")
    (seq-doseq (line (plist-get view :differences))
      (insert "     " (propertize line 'face (if (string-prefix-p "-" line) 'warning 'success))
              "\n"))))

(defun llm-test--tend (session)
  "Carry the requests of SESSION for a moment, and draw what is new."
  (let ((drawn (llm-test--session-view session)))
    (llm-test--serve (llm-test--session-task session) 0)
    (when-let* ((view (llm-test--session-view session))
                ((not (eq view drawn))))
      (llm-test--follow-mode session)
      (llm-test--follow-width session)
      (with-current-buffer (llm-test--session-screen session)
        ;; Text that is being marked must stay.
        (unless (region-active-p)
          (llm-test--draw-screen view)))
      (with-current-buffer (llm-test--session-steps session)
        (llm-test--draw-steps view)))))

;;;; Commands

(defun llm-test--order (&rest order)
  "Give the plist ORDER to the session of this buffer."
  (llm-test--module-send (llm-test--task-handle (llm-test--session-task llm-test--session)) order))

(defun llm-test--move (motion)
  "Have the session of this buffer make MOTION."
  (deactivate-mark)
  (llm-test--order :move motion))

(defun llm-test--act (tool &rest arguments)
  "Have the session of this buffer carry out TOOL with the plist ARGUMENTS."
  (llm-test--order :act (vector tool arguments)))

(defun llm-test-step-forward ()
  "Take the recording's next step."
  (interactive nil llm-test-inspect-mode llm-test-by-hand-mode)
  (llm-test--move "forward"))

(defun llm-test-drop-step ()
  "Drop the next of the old steps, which follow those that are made by hand."
  (interactive nil llm-test-by-hand-mode)
  (llm-test--move "skip"))

(defun llm-test-accept-rows ()
  "Write what stands there now into the check that has failed, and go on."
  (interactive nil llm-test-inspect-mode)
  (llm-test--move "accept"))

(defun llm-test-accept-for-this-version ()
  "Keep the check that has failed for other versions of Emacs, and add a new one."
  (interactive nil llm-test-inspect-mode)
  (llm-test--move "accept-for-this-version"))

(defun llm-test-take-over ()
  "Record by hand from this step on, or from before it if it has failed.
The later steps are kept."
  (interactive nil llm-test-inspect-mode)
  (llm-test--move "take-over"))

(defun llm-test-edit-step ()
  "Visit the script at the present step."
  (interactive nil llm-test-inspect-mode)
  (let ((place (or (plist-get (llm-test--session-view llm-test--session) :script)
                   (user-error "There is no script; llm-test-update makes one"))))
    (llm-test--visit-line (aref place 0) (aref place 1))))

(defun llm-test-step-back ()
  "Undo the last step.  Unless it is a check, that takes a fresh child."
  (interactive nil llm-test-inspect-mode llm-test-by-hand-mode)
  (llm-test--move "back"))

(defun llm-test-begin-again ()
  "Begin again in a fresh child, which loads the package as it is now."
  (interactive nil llm-test-inspect-mode llm-test-by-hand-mode)
  (when (or (derived-mode-p 'llm-test-inspect-mode) (y-or-n-p "Drop all steps? "))
    (llm-test--move "again")))

(defun llm-test-finish-recording ()
  "Take any later steps, replay all in a fresh child, and save them if it agrees."
  (interactive nil llm-test-by-hand-mode)
  (llm-test--move "finish"))

(defun llm-test--marked-text ()
  "Return the region's text, with no blanks around it or at the end of a row."
  (string-trim (replace-regexp-in-string
                " +$" "" (buffer-substring-no-properties (region-beginning) (region-end)))))

(defun llm-test--marked-rows ()
  "Return a vector of the whole rows that the region has a part of."
  (let ((start (save-excursion (goto-char (region-beginning)) (line-beginning-position)))
        (end (save-excursion (goto-char (1- (region-end))) (line-end-position))))
    (vconcat (split-string (buffer-substring-no-properties start end) "\n"))))

(defun llm-test--read-evidence (hides)
  "Read a text that the last step brought, or with HIDES one that it took away."
  (let ((offers (append (plist-get (llm-test--session-view llm-test--session)
                                   (if hides :vanished :appeared))
                        nil)))
    (read-string (format-prompt (if hides "Check that it does not show" "Check that it shows")
                                (car offers))
                 nil nil offers)))

(defun llm-test--offers-for (text)
  "Return a list of the module's plists for the checks of TEXT that hold."
  (let ((session llm-test--session))
    (setf (llm-test--session-offers session) nil)
    (llm-test--order :offer text)
    (with-timeout (30 (user-error "The child does not answer"))
      (while (not (llm-test--session-offers session))
        ;; The session's timer serves the module meanwhile.
        (accept-process-output nil 0.02)))
    (append (llm-test--session-offers session) nil)))

(defun llm-test--check-marked-text ()
  "Offer the checks that fit the marked text, and add the one that is chosen."
  (let* ((text (llm-test--marked-text))
         (rows (llm-test--marked-rows))
         (offers (llm-test--offers-for text))
         (key-of (lambda (offer) (aref (plist-get offer :key) 0)))
         (choices (mapcar (lambda (offer) (list (funcall key-of offer) (plist-get offer :label)))
                          offers))
         (key (car (read-multiple-choice "Check" `(,@choices (?r "rows") (?i "in a file"))))))
    (deactivate-mark)
    (pcase key
      (?r (llm-test--order :pin rows))
      (?i (llm-test-check-file (llm-test--read-glob) text))
      (_ (apply #'llm-test--act "check"
                (plist-get (seq-find (lambda (offer) (eq (funcall key-of offer) key)) offers)
                           :arguments))))))

(defun llm-test-add-check (&optional hides)
  "Add a check of the marked text, or of a text that is read.
Of marked text, offer what fits: that it is shown, its face, its highlight, or
its rows.  With the prefix argument HIDES, check that a text is not shown.
If Emacs has ended, check that."
  (interactive "P" llm-test-by-hand-mode)
  (cond ((plist-get (llm-test--session-view llm-test--session) :has-exited)
         (llm-test--act "check" :expectation "Emacs ends" :exits t))
        ((and (use-region-p) (not hides)) (llm-test--check-marked-text))
        (t (let ((text (if (use-region-p) (llm-test--marked-text) (llm-test--read-evidence hides))))
             (deactivate-mark)
             (llm-test--act "check" :expectation (format "%s %s" (if hides "hides" "shows") text)
                            (if hides :hides :shows) text)))))

(defun llm-test--read-glob ()
  "Read a glob for files in the child's home folder."
  (read-string "File in the child's home, or a glob: " "~/"))

(defun llm-test-check-file (glob text)
  "Add a check that a file matches GLOB, and has TEXT unless that is empty.
If TEXT is nil, as with a prefix argument, check that no file matches."
  (interactive (list (llm-test--read-glob)
                     (and (not current-prefix-arg) (read-string "Text in it, if any: ")))
               llm-test-by-hand-mode)
  (apply #'llm-test--act "check"
         (cond ((not text) (list :expectation (format "there is no %s" glob) :no_file glob))
               ((string-empty-p text) (list :expectation (format "there is %s" glob) :file glob))
               (t (list :expectation (format "%s has %s" glob text) :file glob :shows text)))))

(defun llm-test--read-action ()
  "Read an action that is no key, and return a list of its tool and its arguments."
  (let ((tool (completing-read "Action: " '("paste" "focus" "focus away" "open-frame" "skip-time"
                                            "resize" "restart-emacs")
                               nil t)))
    (pcase tool
      ("paste" (list tool :text (read-string "Paste: " (ignore-errors (current-kill 0 t)))))
      ("focus" (list tool :frame (read-number "Frame: " 0)))
      ("focus away" '("focus" :away t))
      ("open-frame" (list tool :display (completing-read "Display: " '("terminal" "graphical")
                                                         nil t nil nil "terminal")))
      ("skip-time" (list tool :seconds (read-number "Seconds: " 60)))
      ("resize" (list tool :width (read-number "Width: " 80) :height (read-number "Height: " 40)))
      ("restart-emacs" (list tool))
      (_ (user-error "No action was chosen")))))

(defun llm-test-do-action (action)
  "Carry out ACTION in the child: a list of a tool's name and its arguments.
Interactively, read an action that is no key, such as a paste or skipping time."
  (interactive (list (llm-test--read-action)) llm-test-inspect-mode llm-test-by-hand-mode)
  (apply #'llm-test--act action))

(defun llm-test-quit-session ()
  "End the child, and close its windows."
  (interactive nil llm-test-inspect-mode llm-test-by-hand-mode)
  (let ((screen (llm-test--session-screen llm-test--session)))
    (quit-windows-on screen)
    (kill-buffer screen)))

;;;; The keyboard

(defun llm-test--send-key ()
  "Pass the key that was typed on to the child."
  (interactive)
  (let* ((typed (this-single-command-keys))
         ;; As <return> is RET.
         (plainer (lookup-key local-function-key-map typed))
         (keys (if (vectorp plainer) plainer typed))
         (event (aref keys 0)))
    (cond ((eq (car-safe event) 'xterm-paste) (llm-test--act "paste" :text (cadr event)))
          ((consp event) nil)
          ((and (= (length keys) 1) (characterp event) (>= event ?\s) (/= event ?\d))
           (llm-test--act "type-text" :text (string event)))
          (t (llm-test--act "send-keys" :keys (key-description keys))))))

(defvar llm-test--keyboard-map
  (let ((map (make-sparse-keymap)))
    (define-key map [t] #'llm-test--send-key)
    (define-key map [?\e t] #'llm-test--send-key)
    ;; A terminal's function keys begin so, and Emacs decodes only keys that are not bound.
    (define-key map "\e[" nil)
    (define-key map "\eO" nil)
    (define-key map [?\C-\]] #'llm-test-release-keyboard)
    (dolist (event '(down-mouse-1 mouse-1 switch-frame select-window))
      (define-key map (vector event) (lookup-key global-map (vector event))))
    map)
  "The keymap while keys go to the child.")

(defun llm-test-take-keyboard ()
  "Send keys to the child, until \\<llm-test--keyboard-map>\\[llm-test-release-keyboard]."
  (interactive nil llm-test-inspect-mode llm-test-by-hand-mode)
  (pop-to-buffer (llm-test--session-screen llm-test--session))
  (deactivate-mark)
  (setq-local overriding-local-map llm-test--keyboard-map)
  (force-mode-line-update))

(defun llm-test-release-keyboard ()
  "Stop sending keys to the child."
  (interactive nil llm-test-inspect-mode llm-test-by-hand-mode)
  (kill-local-variable 'overriding-local-map)
  (force-mode-line-update))

;;;; Modes

(defun llm-test--keymap (&rest bindings)
  "Return a keymap with a session's usual keys and BINDINGS, keys and commands."
  (let ((map (make-sparse-keymap)))
    (set-keymap-parent map special-mode-map)
    (cl-loop for (key command) on (append bindings '("k" llm-test-take-keyboard
                                                     "x" llm-test-do-action
                                                     "g" llm-test-begin-again
                                                     "q" llm-test-quit-session))
             by #'cddr do (define-key map key command))
    map))

(defun llm-test--set-up-buffer (keys)
  "Prepare this buffer for a session.  The header line lists KEYS."
  (buffer-disable-undo)
  (setq header-line-format
        `(overriding-local-map "Keys go to the child.  C-] takes them back" ,keys))
  (add-hook 'kill-buffer-hook #'llm-test--close-session nil t)
  (add-hook 'change-major-mode-hook #'llm-test--close-session nil t))

(defvar llm-test-inspect-mode-map
  (llm-test--keymap "n" #'llm-test-step-forward "p" #'llm-test-step-back
                    "e" #'llm-test-edit-step "a" #'llm-test-accept-rows "t" #'llm-test-take-over
                    "v" #'llm-test-accept-for-this-version)
  "The keymap of `llm-test-inspect-mode'.")

(define-derived-mode llm-test-inspect-mode special-mode "Inspect"
  "Step through a test's recording, and work in its child.
Killing the buffer ends the child.

\\{llm-test-inspect-mode-map}"
  :interactive nil
  (llm-test--set-up-buffer
   "n next  p back  e edit  a/v accept  t take over  k keys  x act  g again  q quit"))

(defvar llm-test-by-hand-mode-map
  (llm-test--keymap "c" #'llm-test-add-check "u" #'llm-test-step-back
                    "n" #'llm-test-step-forward "d" #'llm-test-drop-step
                    "f" #'llm-test-finish-recording "F" #'llm-test-check-file)
  "The keymap of `llm-test-by-hand-mode'.")

(define-derived-mode llm-test-by-hand-mode special-mode "By hand"
  "Record a test with your own keys and checks.
Killing the buffer ends the child.

\\{llm-test-by-hand-mode-map}"
  :interactive nil
  (llm-test--set-up-buffer
   "k keys  x act  c check  F file  u undo  n next  d drop  f finish  g again  q quit"))

;;;; Opening and closing

(defun llm-test--close-session ()
  "End the session of this buffer, and kill its other buffer."
  (when-let* ((session llm-test--session))
    (cancel-timer (llm-test--session-timer session))
    (llm-test--finish-task (llm-test--session-task session))
    (let ((buffers (list (llm-test--session-screen session) (llm-test--session-steps session))))
      (dolist (buffer buffers)
        (with-current-buffer buffer
          (setq llm-test--session nil)))
      (mapc #'kill-buffer (delq (current-buffer) buffers)))))

(defun llm-test--set-mode (session mode)
  "Put the two buffers of SESSION into MODE."
  (let ((steps (llm-test--session-steps session))
        (description (llm-test--session-description session)))
    (dolist (buffer (list (llm-test--session-screen session) steps))
      (with-current-buffer buffer
        ;; Any other change of the mode ends the session.
        (setq llm-test--session nil)
        (funcall mode)
        (setq llm-test--session session
              truncate-lines (not (eq buffer steps))
              word-wrap t)
        (setq-local truncate-partial-width-windows nil)))
    (with-current-buffer steps
      (setq header-line-format
            (string-replace "%" "%%" (string-join (split-string description) " "))))))

(defun llm-test--follow-mode (session)
  "Change the mode of the buffers of SESSION if its view is for the other one."
  (let ((mode (if (plist-get (llm-test--session-view session) :is-by-hand)
                  #'llm-test-by-hand-mode
                #'llm-test-inspect-mode)))
    (unless (eq mode (buffer-local-value 'major-mode (llm-test--session-screen session)))
      (llm-test--set-mode session mode))))

(defconst llm-test--narrowest-steps 45
  "The fewest columns in which the steps are shown beside the screen.")

(defun llm-test--show-steps (session)
  "Show the steps of SESSION beside its screen if there is room, or else below it."
  ;; Three columns are for the divider, and for the marks of a line's end.
  (let ((room (- (frame-width) (llm-test--session-width session) 3)))
    (delete-windows-on (llm-test--session-steps session) t)
    (display-buffer-in-side-window (llm-test--session-steps session)
                                   (if (>= room llm-test--narrowest-steps)
                                       `((side . right) (window-width . ,room))
                                     '((side . bottom) (window-height . 0.4))))))

(defun llm-test--follow-width (session)
  "Make room for the child of SESSION if its screen has another width now."
  (let ((width (llm-test--picture-width (plist-get (llm-test--session-view session) :picture)))
        (window (get-buffer-window (llm-test--session-screen session) t)))
    (unless (or (zerop width) (= width (llm-test--session-width session)))
      (setf (llm-test--session-width session) width)
      (when window
        (with-selected-window window
          (llm-test--show-steps session))))))

(defun llm-test--show-session (session)
  "Give this frame to the two buffers of SESSION."
  (pop-to-buffer-same-window (llm-test--session-screen session))
  (delete-other-windows)
  (llm-test--show-steps session))

(defun llm-test--open-session (purpose mode)
  "Open a session for PURPOSE on the test or the finding at point, with MODE."
  (let* ((finding (and (equal purpose "inspect") (get-text-property (point) 'llm-test-finding)))
         (name (cond ((not finding) (llm-test--name-at-point))
                     ((plist-get finding :script) 'llm-test/finding)
                     (t (user-error "The run was stopped before this finding was confirmed"))))
         (default-directory (llm-test--project-of
                             (or (plist-get finding :spec-file)
                                 (llm-test--entry-file (get name 'llm-test--entry)))))
         (description (if finding
                          (car (split-string (plist-get finding :text) "\n"))
                        (ert-test-documentation (ert-get-test name))))
         (screen (generate-new-buffer (format "*%s*" name)))
         (steps (generate-new-buffer (format "*%s steps*" name)))
         (session (make-llm-test--session :description description :screen screen :steps steps)))
    (setf (llm-test--session-task session)
          (llm-test--start-task (list :kind "session" :purpose purpose :finding finding)
                                (and (not finding) (list name))
                                (lambda (kind value)
                                  (if (equal kind "offers")
                                      (setf (llm-test--session-offers session) value)
                                    (setf (llm-test--session-view session) value)))))
    (setf (llm-test--session-timer session) (run-with-timer 0 0.01 #'llm-test--tend session))
    (llm-test--set-mode session mode)
    (llm-test--show-session session)
    ;; After its last argument, a starting Emacs shows the files among them again.
    (when (backtrace-frame 0 'command-line-1)
      (add-hook 'emacs-startup-hook (apply-partially #'llm-test--show-session session)))))

;;;###autoload
(defun llm-test-inspect ()
  "Replay the test at point up to its failing step, and show its child.
Point is in a spec, in `*ert*', or on a finding of `llm-test-explore'.  A green
test is shown at its start."
  (interactive)
  (llm-test--open-session "inspect" #'llm-test-inspect-mode))

;;;###autoload
(defun llm-test-record-by-hand ()
  "Record the test at point with your own keys and checks, and no model."
  (interactive)
  (llm-test--open-session "record-by-hand" #'llm-test-by-hand-mode)
  (llm-test-take-keyboard))

(provide 'llm-test-inspect)
;;; llm-test-inspect.el ends here
